"""The links of all cells, as labelled maps."""

import numpy as np
import xarray as xr

from hawk.data.flags import flag_attributes
from hawk.data.prepare.cells import MapData
from hawk.processes.causal_map.chunk import CellLinks
from hawk.processes.causal_map.discoveries import discoveries
from hawk.processes.causal_map.kernels.cell_search import NONE
from hawk.stats.pcmci.graphs import measure_of

NAMES = {"driver", "lag", "strength", "p_value", "significant", "link", "leading_driver"}
NAMES |= {"p_value_robust", "r2", "r2_baseline", "r2_gain"}
LINK_TYPES = ("none", "directed", "undirected", "conflicting", "reversed")


def significant_links(p_values: np.ndarray, drivers: list[int], alpha: float) -> np.ndarray:
    """Drivers × lags × cells, from the p-values of cells × variables × lags."""
    maps = np.moveaxis(p_values[:, drivers], 0, -1)
    return discoveries(maps.reshape(-1, len(p_values)), alpha).reshape(maps.shape)


def build_maps(
    data: MapData, links: CellLinks, drivers: list[int], alpha: float, test: str
) -> xr.Dataset:
    grid, names = data.grid, [data.shared.names[driver] for driver in drivers]
    strength, p_value, robust, kind = (
        np.moveaxis(values[:, drivers], 0, -1)
        for values in (links.strength, links.p_value, links.p_value_robust, links.kind)
    )
    significant = significant_links(links.p_value_robust, drivers, alpha) & (kind != NONE)
    by_driver = np.where(significant, np.abs(strength), -1).max(axis=1)
    leading = np.where(significant.any(axis=(0, 1)), by_driver.argmax(axis=0), -1).astype("i2")

    def placed(values: np.ndarray, meaning: str, fill: float = np.nan, **more: object) -> tuple:
        whole = np.full((*values.shape[:-1], grid.size), fill, values.dtype)
        whole[..., data.cells] = values
        dimensions = (*("driver", "lag")[: values.ndim - 1], *grid.dims)
        attributes = {"long_name": meaning, **(more or {"units": "1"}), **grid.attrs}
        return dimensions, whole.reshape(*values.shape[:-1], *grid.shape), attributes

    def flags(values: np.ndarray, meaning: str, words: list[str], first: int = 0) -> tuple:
        return placed(values, meaning, first, **flag_attributes(words, values.dtype, first))

    past, both = links.skill.T
    target, step = data.shared.names[data.shared.target], data.shared.step
    return xr.Dataset(
        {
            "strength": placed(strength, measure_of(test)),
            "p_value": placed(p_value, "p-value in the cell, before any correction"),
            "p_value_robust": placed(robust, "p-value in the cell, allowing for heavy tails"),
            "significant": flags(
                significant.astype("i1"),
                f"significant at a false discovery rate of {alpha:g}",
                ["not_significant", "significant"],
            ),
            "link": flags(kind, "type of link in the cell, before any correction", [*LINK_TYPES]),
            "leading_driver": flags(leading, "strongest significant driver", ["none", *names], -1),
            "r2": placed(both, "test R² from the cell's drivers and its own past"),
            "r2_baseline": placed(past, "test R² from the cell's own past"),
            "r2_gain": placed(both - past, "gain in test R² over the cell's own past"),
        },
        {
            "driver": ("driver", np.array(names, object), {"long_name": "candidate driver"}),
            "lag": (
                "lag",
                np.arange(kind.shape[1], dtype="i4"),
                {"long_name": f"lag, in steps of one {step}", "units": "1"},
            ),
            **grid.coords,
        },
        {"title": f"Drivers of {target}", "target": target, "step": step, "alpha": alpha},
    )
