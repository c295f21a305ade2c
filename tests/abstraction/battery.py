"""The battery case of Zennaro et al. (2023), for the tests and the benchmark."""

import json

import numpy as np
import pandas as pd

import hawk
from hawk.processes.abstraction.transport import predict

GAP, LOADING = "comma_gap_um", "mass_loading_bin"


def problem(folder, tables=True):
    """With the published tables over bins, or as two bare graphs over the measurements."""
    document = json.loads((folder / "battery.json").read_text())
    kind = "bin" if tables else "mg_cm2"
    columns = [GAP, f"mass_loading_0_{kind}", f"mass_loading_1_{kind}", GAP, f"mass_loading_{kind}"]
    for variable, column in zip(document["low"] + document["high"], columns, strict=True):
        variable["column"] = column
        if not tables:
            del variable["cpt"], variable["states"]
    return document


def own_rows(folder, **options):
    result = hawk.abstraction(problem=problem(folder), dataset_train=folder / "wmg.csv", **options)
    return result.get("transported").astype(int)


def tasks(folder, transported):
    """The mean squared error of tasks a, b and c as published, then of a and c scored like b."""
    lrcs = pd.read_csv(folder / "lrcs.csv")[[GAP, LOADING]]

    def error(train, test, finish=lambda values: values):
        inputs, outcomes, new = train[[GAP]], train[[LOADING]], test[[GAP]]
        predicted = predict(*(part.to_numpy(float) for part in (inputs, outcomes, new)), 1.0)
        return ((finish(predicted[:, 0]) - test[LOADING]) ** 2).mean()

    folds = []
    for gap in (75, 100, 200):
        rest, held = lrcs[lrcs[GAP] != gap], lrcs[lrcs[GAP] == gap]
        both = pd.concat([lrcs, transported])
        folds.append(
            [
                error(rest, held, np.round),
                error(pd.concat([rest, transported]), held),
                error(both[both[GAP] != gap], both[both[GAP] == gap]),
                error(rest, held),
                error(both[both[GAP] != gap], held),
            ]
        )
    return np.mean(folds, axis=0)
