"""The `cfl` package with its default networks, told the number of states. It needs no part of Hawk.

Usage: python cfl_package.py FILE, where the .npz file holds `cause`, `effect`, `test_cause` and
`counts`. The test rows' states and the CPU seconds are saved beside it, in answer.json.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from cfl.experiment import Experiment
from keras.utils import set_random_seed


def clusterer(count):
    return {
        "model": "KMeans",
        "model_params": {"n_clusters": int(count), "n_init": 4},
        "verbose": 0,
    }


def main():
    set_random_seed(0)
    data = np.load(sys.argv[1])
    cause, effect, test = data["cause"], data["effect"], data["test_cause"]
    network = {
        "model": "CondExpCNN" if cause.ndim == 4 else "CondExpMod",
        "model_params": {"verbose": 0, "show_plot": False},
        "verbose": 0,
    }
    kind = "categorical" if effect.shape[1] == 1 else "continuous"
    experiment = Experiment(
        {"X_dims": cause.shape, "Y_dims": effect.shape, "Y_type": kind},
        cause,
        effect,
        block_names=["CondDensityEstimator", "CauseClusterer", "EffectClusterer"],
        block_params=[network, *map(clusterer, data["counts"])],
        verbose=0,
    )
    experiment.train()
    # Its predictions of effect states are not wanted, and need an effect for each row.
    experiment.blocks.pop()
    experiment.add_dataset(X=test, Y=effect[: len(test)], dataset_name="test")
    states = experiment.predict("test")["CauseClusterer"]["x_lbls"]
    answer = json.dumps([states.tolist(), time.process_time()])
    Path(sys.argv[1]).with_name("answer.json").write_text(answer)


if __name__ == "__main__":
    main()
