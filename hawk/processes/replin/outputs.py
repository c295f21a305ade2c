"""RepLIn's representations and weights as datasets.

The methods lie along `model`, since xarray's `sel` takes `method` for an option of its own.
"""

import numpy as np
import xarray as xr

from hawk.core.finding import Finding
from hawk.processes.replin.method import TrainedNetworks
from hawk.processes.replin.network import LAYERS
from hawk.processes.replin.result import ReplinAnswer


def representations(finding: Finding[ReplinAnswer, TrainedNetworks]) -> xr.Dataset:
    trained = finding.details
    task = trained.task
    return xr.Dataset(
        {
            "representation": (
                ("model", "row", "label", "component"),
                np.stack([*trained.representations.values()]),
                {"long_name": "learned features of the test rows", "units": "1"},
            ),
            "intervened": ("row", np.take([*task.labels, ""], task.test.intervened)),
        },
        {"model": [*trained.networks], "row": task.test.number, "label": task.labels},
    )


def weights(finding: Finding[ReplinAnswer, TrainedNetworks]) -> xr.Dataset:
    trained = finding.details
    task, networks = trained.task, trained.networks.values()
    most = max(map(len, task.classes))
    dataset = xr.Dataset(
        {
            "centre": ("feature", trained.scaling.centre),
            "scaling": (("feature", "input"), trained.scaling.matrix),
            "waves": (("model", "input", "wave"), [network.waves for network in networks]),
            "radius": ("model", [network.radius for network in networks]),
            "classes": (
                ("label", "category"),
                [own + [""] * (most - len(own)) for own in task.classes],
            ),
        },
        {"model": [*trained.networks], "label": task.labels, "feature": task.feature_names},
    )
    sizes = ("embedded", "first_unit", "second_unit", "component", "category")
    for at, name in enumerate(LAYERS):
        matrices, biases = map(np.stack, zip(*(one.layers[at] for one in networks), strict=True))
        dataset[f"{name}_weights"] = ("model", "label", *sizes[at : at + 2]), matrices
        dataset[f"{name}_bias"] = ("model", "label", sizes[at + 1]), biases[:, :, 0]
    return dataset
