"""What the maps show, in numbers and in words."""

import numpy as np
import xarray as xr

from hawk.core.wording import counted, listed
from hawk.data.series.lagged import lags_in_words
from hawk.processes.causal_map.kernels.cell_search import CONFLICTING, REVERSED, UNDIRECTED
from hawk.processes.causal_map.result import (
    CausalMapAnswer,
    DriverCoverage,
    LagCoverage,
    MedianSkill,
)


def by_lag(maps: xr.Dataset) -> list[LagCoverage]:
    """For each driver and lag that was tested, the cells in which it is significant."""
    cells, rows = analysed(maps), []
    for at in np.ndindex(maps.strength.shape[:2]):
        if np.isnan(maps.p_value.to_numpy()[at]).all():
            continue
        found = maps.strength.to_numpy()[at][maps.significant.to_numpy()[at] > 0]
        rows.append(
            LagCoverage(
                driver=maps.driver.item(at[0]),
                lag=at[1],
                cells=len(found),
                share=len(found) / cells,
                positive=int((found > 0).sum()),
                negative=int((found < 0).sum()),
                mean_absolute_strength=float(np.abs(found).mean()) if len(found) else np.nan,
            )
        )
    return rows


def by_driver(maps: xr.Dataset) -> list[DriverCoverage]:
    """For each driver, widest first. Shares are of the cells that were analysed."""
    rows = []
    for number, name in enumerate(maps.driver.to_numpy()):
        significant = maps.significant.to_numpy()[number].reshape(len(maps.lag), -1) > 0
        same_step = maps.link.to_numpy()[number, 0].ravel()
        is_unsure = significant[0] & np.isin(same_step, (UNDIRECTED, CONFLICTING))
        cells = int(significant.any(axis=0).sum())
        rows.append(
            DriverCoverage(
                name=name,
                share=cells / analysed(maps),
                cells=cells,
                main_lag=int(significant.sum(axis=1).argmax()) if cells else None,
                cells_leading=int((maps.leading_driver == number).sum()),
                cells_undetermined=int((is_unsure & ~significant[1:].any(axis=0)).sum()),
                cells_reversed=int((same_step == REVERSED).sum()),
            )
        )
    return sorted(rows, key=lambda row: -row.cells)


def analysed(maps: xr.Dataset) -> int:
    return int((~np.isnan(maps.p_value.to_numpy())).any(axis=(0, 1)).sum())


def scores(maps: xr.Dataset, cells: np.ndarray) -> MedianSkill:
    """The median skill over those of these cells that have one."""
    scored = cells[np.isfinite(maps.r2.to_numpy().ravel()[cells])]

    def median(skill: xr.DataArray) -> float:
        return float(np.median(skill.to_numpy().ravel()[scored])) if len(scored) else np.nan

    return MedianSkill(median(maps.r2), median(maps.r2_baseline), median(maps.r2_gain))


def summary(maps: xr.Dataset, answer: CausalMapAnswer) -> str:
    target, cells, drivers = maps.target, answer.cells.analysed, answer.drivers
    found = [driver for driver in drivers if driver.cells]
    causes = [driver for driver in found if 2 * driver.cells_undetermined < driver.cells]
    unsure = [driver for driver in found if driver not in causes]
    sentences = [f"No driver of {target} is significant in any of its {counted(cells, 'cell')}."]
    if found:
        sentences = [f"{counted(cells, 'cell')} of {target} were analysed."]
    if causes:
        each = (
            f"by {one.name} in {_share(one.cells, cells)} "
            f"(mostly {lags_in_words([one.main_lag], maps.step)})"
            for one in causes
            if one.main_lag is not None
        )
        sentences.append(f"It is driven {listed(each, most=6)}.")
    if unsure:
        each = (f"with {one.name} in {_share(one.cells, cells)}" for one in unsure)
        sentences.append(
            f"It is linked {listed(each, most=6)}, but mostly within the same "
            f"{maps.step}, where the data do not tell cause from effect."
        )
    if found and (idle := [driver.name for driver in drivers if not driver.cells]):
        sentences.append(
            f"{listed(idle, most=6)} {'are' if idle[1:] else 'is'} significant nowhere."
        )
    # Links in a cell are not corrected for the field, so chance alone reverses a few.
    chance = max(5 * maps.alpha * cells, 1)
    if effects := [driver for driver in drivers if driver.cells_reversed > chance]:
        each = (f"to {one.name} in {_share(one.cells_reversed, cells)}" for one in effects)
        sentences.append(
            f"The maps leave out links within the same {maps.step} that seem to run from "
            f"{target} {listed(each, most=6)}. A hidden common cause can give the same pattern."
        )
    if found and np.isfinite(gain := answer.scores.r2_gain):
        sentences.append(
            "Where the training rows alone show drivers, they change the test R² of the cell's own "
            f"past by a median of {gain:+.2f}."
        )
    return " ".join(sentences)


def _share(count: int, cells: int) -> str:
    is_share = cells >= 50 and count / cells >= 0.01 and not 0.99 < count / cells < 1
    return f"{count / cells:.0%} of the cells" if is_share else counted(count, "cell")
