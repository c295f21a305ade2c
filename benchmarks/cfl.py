"""Causal feature learning on Visual Bars and on planted El Niño-like regimes.

Each run is a new process, so its time includes importing the libraries.
"""

import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as rand_index

import hawk
from benchmarks.measuring import high_water, in_new_process, peer_command, print_table
from hawk.examples.bars import CHANCES, visual_bars
from hawk.examples.pacific import pacific

# Size, noise, runs. The network was chosen on seeds below 1000.
BARS = ((10, 0.03, 5), (6, 0.03, 1), (20, 0.03, 1), (32, 0.03, 1), (10, 0.1, 1), (20, 0.1, 1))
BARS += ((10, 0.2, 1),)


def measured(options):
    result = hawk.cfl(**options).to_dict()
    return result, time.process_time(), high_water() / 1024


def fresh_run(train, test=None, **options):
    """The result, CPU seconds and peak gigabytes."""
    with TemporaryDirectory() as folder:
        for name, data in (("dataset_train", train), ("dataset_test", test)):
            if data is not None:
                data.to_netcdf(options.setdefault(name, Path(folder, f"{name}.nc")))
        return in_new_process(measured, options)


def span(values, digits):
    return " to ".join(dict.fromkeys(f"{end(values):.{digits}f}" for end in (min, max)))


def bars():
    for size, noise, runs in BARS:
        rows = []
        for seed in range(1000, 1000 + runs):
            train = visual_bars(10_000, size, noise, seed, experiments=1000)
            test = visual_bars(5000, size, noise, seed + 1000)
            result, seconds, _ = fresh_run(
                train, test, cause="image", effect="target", experiment_column="experiment"
            )
            chances, observed = np.array(result["table"])[:, 1], train.isel(sample=slice(10_000))
            counted = observed.target.groupby(observed.true_state).mean().to_numpy()
            rows.append(
                (
                    len(chances),
                    rand_index(test.true_state, result["test_cause_states"]),
                    abs(chances - CHANCES).max() if len(chances) == 4 else np.nan,
                    abs(counted - CHANCES).max(),
                    len(result["causal"]["states"]),
                    seconds,
                )
            )
        yield (
            f"{size} × {size}",
            noise,
            runs,
            *map(span, np.transpose(rows), (0, 3, 3, 3, 0, 1), strict=True),
        )


def regimes():
    data = pacific(seed=1000)
    result, seconds, gigabytes = fresh_run(data, cause="wind", effect="sst")
    test = data.isel(time=result["test_rows"])
    anomalies = test.wind.groupby("time.month") - test.wind.groupby("time.month").mean()
    plain = KMeans(4, n_init=4, random_state=0).fit_predict(anomalies.stack(cell=("lat", "lon")))
    yield (
        "13,140 × 495",
        f"{result['cause_states']} and {result['effect_states']}",
        f"{rand_index(test.wind_regime, result['test_cause_states']):.3f}",
        f"{rand_index(test.sst_regime, result['test_effect_states']):.3f}",
        f"{rand_index(test.wind_regime, plain):.3f}",
        f"{seconds:.1f}",
        f"{gigabytes:.2f}",
    )


def by_package(peer, **arrays):
    with TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "data.npz"), **arrays)
        subprocess.run([*peer, path], cwd=folder, capture_output=True, check=True)
        return json.loads(path.with_name("answer.json").read_text())


def against_the_package(peer):
    """The package is told the true numbers of states, and is given the fields as anomalies."""
    train, test = visual_bars(10_000, seed=1000), visual_bars(5000, seed=2000)
    images = [own.image.to_numpy()[..., None].astype("f4") for own in (train, test)]
    targets = train.target.to_numpy()[:, None].astype("f4")
    theirs = by_package(peer, cause=images[0], effect=targets, test_cause=images[1], counts=[4, 2])
    ours = fresh_run(train, test, cause="image", effect="target")
    yield compared("Visual Bars", test.true_state, ours, theirs)

    data, cut = pacific(seed=1000), 9855
    months = data[["wind", "sst"]].groupby("time.month")
    wind, sea = (
        own.fillna(0).to_numpy().reshape(len(own), -1) for own in (months - months.mean()).values()
    )
    wind, sea = wind / wind.std(), sea / sea.std()
    theirs = by_package(
        peer, cause=wind[:cut], effect=sea[:cut], test_cause=wind[cut:], counts=[4, 4]
    )
    ours = fresh_run(data, cause="wind", effect="sst")
    yield compared("Pacific", data.wind_regime[cut:], ours, theirs)


def compared(label, truth, ours, theirs):
    states, times = (ours[0]["test_cause_states"], theirs[0]), (ours[1], theirs[1])
    indices = (f"{rand_index(truth, own):.3f}" for own in states)
    return label, *indices, *(f"{own:.1f}" for own in times), f"{times[1] / times[0]:.1f}×"


def main():
    found = ["States", "Rand index", "Table error", "By chance", "Causal states"]
    print_table(["Image", "Noise", "Runs", *found, "CPU s"], bars())
    indices = ["Wind", "Sea", "k-means on the wind alone"]
    print_table(["Fields", "States", *indices, "CPU s", "Peak GB"], regimes())
    if peer := peer_command("cfl_package.py", "cfl"):
        both = [f"{what}, {who}" for what in ("Rand index", "CPU s") for who in ("Hawk", "package")]
        print_table(["Data", *both, "Faster"], against_the_package(peer))


if __name__ == "__main__":
    main()
