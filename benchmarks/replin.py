"""RepLIn beside its baselines, on one core. The first row includes importing and compiling JAX."""

import os
import time
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import hawk
from benchmarks.measuring import cores, print_table, seconds
from hawk.examples.windmill import WEATHER, WINDMILL, weather, windmill

SEEDS = (1000, 1001, 1002)  # the defaults were chosen on others
METHODS = ("replin", "erm_resampled", "erm")
HEADINGS = ["RepLIn", "Its range", "ERM-Resampled", "ERM", "Nearest neighbour"]
HEADINGS += ["HSIC, in that order", "CPU time, three seeds"]


def scores(generate, rows, share, label, **options):
    """Mean accuracy for `label` on interventional test rows, and the time of all the runs."""
    accuracies, dependences, spent = [], [], 0.0
    for seed in SEEDS:
        train, test = generate(rows, share, seed=seed), generate(rows, 0.5, seed=seed + 100)
        started = time.process_time()
        result = hawk.replin(dataset_train=train, dataset_test=test, seed=seed, **options).to_dict()
        spent += time.process_time() - started
        features = train.columns.drop([*options["labels"], "intervened"])
        nearest = KNeighborsClassifier(1).fit(train[features], train[label])
        test = test.dropna(subset="intervened")
        accuracies.append(
            [result["accuracy"][method][label]["interventional"] for method in METHODS]
            + [nearest.score(test[features], test[label])]
        )
        dependences.append([result["dependence"][method]["hsic"] for method in METHODS])
    ours, *others = (f"{mean:.3f}" for mean in np.mean(accuracies, axis=0))
    span = " to ".join(f"{end(accuracies, axis=0)[0]:.3f}" for end in (np.min, np.max))
    hsic = ", ".join(f"{mean:.2f}" for mean in np.mean(dependences, axis=0))
    return [ours, span, *others, hsic, seconds(spent)]


def windmills():
    for share in (0.01, 0.002, 0.005, 0.05, 0.1):
        yield f"{share:.1%}", *scores(windmill, 40_000, share, "A", **WINDMILL)
    without = scores(windmill, 40_000, 0.01, "A", **WINDMILL, dependence_weight=0)
    yield "1.0%, `dependence_weight=0`", *without


def main():
    with TemporaryDirectory() as cache, cores(1):
        os.environ["XDG_CACHE_HOME"] = cache
        print_table(["Interventional share", *HEADINGS], windmills())
        three_labels = scores(partial(weather, features=128), 20_000, 0.02, "regime", **WEATHER)
        print_table(["Features", *HEADINGS], [[128, *three_labels]])


if __name__ == "__main__":
    main()
