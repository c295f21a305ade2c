"""Maps of drivers: speed beside a loop of stock tigramite, memory, and false discoveries.

Times are CPU seconds on one core.
"""

import time
from itertools import chain, starmap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.ndimage import gaussian_filter
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import hawk
from benchmarks.measuring import (
    cores,
    high_water,
    in_new_process,
    print_table,
    seconds,
    shared_data,
)
from hawk.examples.teleconnection import REGIONS, showers, teleconnection

SAMPLE = 40  # cells for the loops
STEPS = (4, 2, 1)  # degrees


def rain_map(*datasets, **options):
    return hawk.causal_map(dataset_train=list(datasets), target_column_name="rain", **options)


def measured(folder):
    """From the files to the NetCDF output, on all rows and cells."""
    with cores(1):
        rain_map(*teleconnection(30, 120)[:2]).to_bytes("maps")  # loads libraries and kernels
        started = time.process_time()
        result = rain_map(Path(folder, "rain.nc"), Path(folder, "indices.csv"), test_fraction=0)
        result.save(folder, ["result", "maps"])
        spent = time.process_time() - started
        result.save(folder)
    peak = high_water() / 1024
    return result.get("maps").significant, result.to_dict()["cells"]["analysed"], spent, peak


def sampled_cells(field):
    cells = field.rain.stack(cell=("lat", "lon")).dropna("cell")
    return [cells.isel(cell=at) for at in np.linspace(0, cells.cell.size - 1, SAMPLE, dtype=int)]


def stock_seconds():
    """For one cell. Its anomalies are made beforehand, and not counted."""
    field, indices, _ = teleconnection(4, masked=False)
    tables = [indices.assign(rain=cell.to_numpy()) for cell in sampled_cells(field)]
    tables = [table - table.groupby(table.index.month).transform("mean") for table in tables]
    with cores(1):
        started = time.process_time()
        for table in tables:
            search = PCMCI(DataFrame(table.to_numpy()), ParCorr(), verbosity=0)
            search.run_pcmciplus(tau_min=0, tau_max=3, pc_alpha=0.01)
        return (time.process_time() - started) / len(tables)


def rates(significant, effects):
    """The share of true links found, and the share of the findings that are false."""
    found = significant.sel(driver=effects.driver).to_numpy() > 0
    true = effects.fillna(0).to_numpy() != 0
    return (found & true).sum() / max(true.sum(), 1), (found & ~true).sum() / max(found.sum(), 1)


def globes():
    stock = stock_seconds()
    for step in STEPS:
        field, indices, effects = teleconnection(step, masked=False)
        with TemporaryDirectory() as folder:
            field.to_netcdf(Path(folder, "rain.nc"))
            indices.to_csv(Path(folder, "indices.csv"))
            significant, cells, spent, peak = in_new_process(measured, folder)
        yield (
            f"{step}°",
            f"{cells:,}",
            seconds(spent),
            f"{1e6 * spent / cells:.0f}",
            f"{1e6 * stock:,.0f}",
            f"{stock * cells / spent:.0f}×",
            f"{peak:.2f}",
            *(f"{rate:.2%}" for rate in rates(significant, effects)),
        )


def agreement(test):
    """A sample of cells, each given to `pcmci` on stock tigramite as a table of its own."""
    field, indices, _ = teleconnection(10)
    maps, same, gap = rain_map(field, indices, test=test).get("maps"), 0, 0.0
    for cell in sampled_cells(field):
        table = indices.assign(rain=cell.to_numpy())
        links = hawk.pcmci(
            dataset_train=table, target_column_name="rain", test=test, engine="reference"
        ).get("target_links")
        links = links.set_index(["source", "lag"]).rename_axis(["driver", "lag"])
        own = maps.sel(lat=cell.lat, lon=cell.lon)[["link", "strength"]].to_dataframe()
        own["type"] = np.take(maps.link.flag_meanings.split(), own.link)
        own = own[~own.type.isin(["none", "reversed"])]
        same += own.type.to_dict() == links.type.to_dict()
        gap = max([gap, *(own.strength - links.strength).dropna().abs()])
    return test, SAMPLE, same, f"{gap:.0e}"


def false_discoveries(title, regions, smoothing, runs=100):
    found = []
    for seed in range(runs):
        field, indices, effects = teleconnection(10, seed=seed, regions=regions, masked=False)
        if smoothing:
            field.rain.values = gaussian_filter(field.rain, (0, smoothing, smoothing), mode="wrap")
        maps = rain_map(field, indices, alpha=0.05).get("maps")
        found.append([*rates(maps.significant, effects), rates(maps.p_value < 0.05, effects)[1]])
    power, false, uncorrected = np.mean(found, axis=0)
    error = np.std(found, axis=0)[1] / np.sqrt(runs)
    shown = f"{power:.1%}" if regions else "–"
    return title, runs, shown, f"{false:.1%} ± {error:.1%}", f"{uncorrected:.0%}"


def rainy(wet, runs=100):
    """Unrelated fields with heavy tails, so that any finding is false."""
    found = [rain_map(showers(wet, 648, seed=seed), alpha=0.05).get("maps") for seed in range(runs)]
    false = np.array([maps.significant.any() for maps in found])
    uncorrected = np.mean([(maps.p_value < 0.05).any() for maps in found])
    rate = f"{false.mean():.1%} ± {false.std() / np.sqrt(runs):.1%}"
    return (
        f"No driver, two fields that are {1 - wet:.0%} zeros",
        runs,
        "–",
        rate,
        f"{uncorrected:.0%}",
    )


def real_files(folder):
    grid = sorted(folder.glob("*_day_HadGEM2-CC_*.nc"))
    cities = folder / "daily_surface_cancities_1990-1993.nc"
    requests = {
        "HadGEM2 grid, 360 days": (grid, "tasmax", ["pr"]),
        "ERA5 cities, 4 years": (cities, "tas", ["uas", "vas", "psl"]),
        "AHCCD stations, 64 years with gaps": (folder / "ahccd_1950-2013.nc", "tasmax", ["pr"]),
    }
    for title, (files, target, features) in requests.items():
        started = time.process_time()
        result = hawk.causal_map(
            dataset_train=files, target_column_name=target, features=features, test_fraction=0
        ).to_dict()
        found = ", ".join(f"{one['name']} {one['cells']:,}" for one in result["drivers"])
        spent = seconds(time.process_time() - started)
        yield title, target, f"{result['cells']['analysed']:,}", found, spent


def main():
    speed = ["Time", "µs a cell", "Stock µs a cell", "Speed-up", "Peak GB"]
    print_table(["Grid", "Cells", *speed, "Links found", "False findings"], globes())
    headings = ["Test", "Cells", "With the same links", "Largest gap in strength"]
    print_table(headings, map(agreement, ("ParCorr", "RobustParCorr")))
    weak = tuple((*region[:-1], region[-1] / 4) for region in REGIONS)
    cases = [("Planted", REGIONS, 0), ("Planted, a quarter as strong", weak, 0)]
    cases += [("No driver", (), 0), ("No driver, smooth in space", (), 2)]
    with cores(1):
        headings = ["Field", "Runs", "Links found", "False discovery rate", "Uncorrected"]
        print_table(headings, chain(starmap(false_discoveries, cases), map(rainy, (0.35, 0.05))))
        if folder := shared_data():
            headings = ["Data", "Target", "Cells", "Significant cells", "Time"]
            print_table(headings, real_files(folder / "cf"))


if __name__ == "__main__":
    main()
