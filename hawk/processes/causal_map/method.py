"""The `causal_map` process."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord, Finding
from hawk.core.threads import serial_algebra, thread_count
from hawk.core.wording import counted, listed
from hawk.data.prepare.cells import MapData, open_map
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import FEWEST_SAMPLES, require_samples
from hawk.graph.knowledge import Knowledge
from hawk.processes.causal_map import summary
from hawk.processes.causal_map.chunk import CellLinks, Chunk, analyse
from hawk.processes.causal_map.maps import NAMES, build_maps, significant_links
from hawk.processes.causal_map.options import CausalMapOptions
from hawk.processes.causal_map.result import CausalMapAnswer, CellCounts
from hawk.processes.causal_map.search import is_compiled
from hawk.stats.pcmci.samples import Samples
from hawk.stats.pcmci.search import USUAL_SURROGATES, Settings
from hawk.stats.surrogates import SurrogateTest

MOST_DRIVERS = 60  # a set of variables is one 64-bit number
MOST_NODES = 3_000  # variables × lags in one covariance matrix
MOST_TESTS = 40_000_000  # cells × variables × lags
_CHUNK_VALUES = 2_000_000  # of the fields
_CHUNK_SECONDS = 0.2  # by the least estimate


@serial_algebra()
def run(options: CausalMapOptions, context: Context) -> Finding[CausalMapAnswer, xr.Dataset]:
    context.report(0, "Reading the data")
    with open_map(options) as data:
        _check(data, options.max_lag)
        names, target = data.shared.names, data.shared.names[data.shared.target]
        knowledge = Knowledge.of(options, data.shared.record, options.max_lag)
        knowledge.require_a_driver(names, target)
        ruled_out = knowledge.ruled_out(data.shared.record.variables, target)
        candidates = [n for n in data.shared.record.variables if n not in (target, *ruled_out)]
        surrogates, warnings = _surrogates(len(candidates), len(data.cells), options)
        settings = Settings(
            options.test, options.max_lag, surrogates, options.engine, options.seed, knowledge
        )
        links = _links(data, settings, context.part(0.1, 0.95))
    context.report(0.95, "Controlling the false discovery rate")
    untested = [name for name in candidates if np.isnan(links.p_value[:, names.index(name)]).all()]
    drivers = [names.index(name) for name in candidates if name not in untested]
    if not drivers:
        raise _no_cell(data)
    maps = build_maps(data, links, drivers, options.alpha, options.test)
    # Not the cells that the maps show: the test rows had a part in choosing those.
    is_driven = significant_links(links.p_value_scoring, drivers, options.alpha).any(axis=(0, 1))
    analysed = summary.analysed(maps)
    answer = CausalMapAnswer(
        drivers=summary.by_driver(maps),
        lags=summary.by_lag(maps),
        cells=CellCounts(analysed, skipped=data.grid.size - analysed),
        scores=summary.scores(maps, data.cells[is_driven]),
    )
    coded = int(links.coded.sum())
    return Finding(
        summary=summary.summary(maps, answer),
        answer=answer,
        data=_record(data.shared.record, untested, ruled_out, answer.cells.skipped, coded),
        tables={
            "drivers": pd.DataFrame(answer.drivers).astype({"main_lag": "Int64"}),
            "lags": pd.DataFrame(answer.lags),
        },
        warnings=warnings,
        resolved={
            "target_column_name": target,
            "surrogates": surrogates.count if options.test == "CMIknn" else None,
        },
        details=maps,
    )


def _check(data: MapData, max_lag: int) -> None:
    shared, variables = data.shared, len(data.shared.names)
    target = shared.names[shared.target]
    if variables < 2:
        raise InputError(
            f"The data hold no candidate driver for '{target}'. Add a file with an index, or "
            "another field on the same grid."
        )
    if taken := NAMES & {*data.grid.dims, *data.grid.coords}:
        raise InputError(
            f"'{target}' has the coordinate {listed(sorted(taken))}, a name that the maps need "
            "for themselves. Rename it."
        )
    if not len(data.cells):
        raise _no_cell(data)
    rows = [len(Samples(split.shared.train, max_lag).times) for split in data.splits]
    require_samples(shared, min(rows), 2 * FEWEST_SAMPLES, "max_lag")
    fewer = "Name fewer drivers with the option features"
    limits.require_at_most(variables - 1, MOST_DRIVERS, "drivers for a map", f"{fewer}.")
    remedy, nodes = f"{fewer}, or lower max_lag.", variables * (2 * max_lag + 1)
    limits.require_at_most(nodes, MOST_NODES, "lagged series in each cell", remedy)
    values = nodes * max(rows)
    limits.require_at_most(values, limits.VALUES // 5, "lagged values in each cell", remedy)
    tests = data.grid.size * variables * (max_lag + 1)
    remedy = f"{fewer}, lower max_lag, or cut out a region."
    limits.require_at_most(tests, MOST_TESTS, "cells × variables × lags", remedy)


def _no_cell(data: MapData) -> InputError:
    return InputError(
        f"No cell of '{data.shared.names[data.shared.target]}' can be analysed. In each, the "
        f"target or every driver is missing, is constant or has fewer than {2 * FEWEST_SAMPLES} "
        "usable training values. Check the data, or choose another target.",
        "target_column_name",
    )


def _surrogates(
    drivers: int, cells: int, options: CausalMapOptions
) -> tuple[SurrogateTest, list[str]]:
    """The correction asks for p-values far below alpha, which takes more surrogates."""
    maps = drivers * (options.max_lag + 1 - options.min_lag)
    whole = math.ceil(maps / options.alpha - 1e-9)  # to show a map that is significant everywhere
    count = options.surrogates or max(USUAL_SURROGATES, whole * min(cells, 10))
    count = max(min(count, limits.SURROGATES), whole - 1)
    if options.test != "CMIknn":
        return SurrogateTest(count, options.alpha), []
    remedy = "Use fewer drivers or lags, a higher alpha, or the ParCorr test."
    limits.require_at_most(count, limits.SURROGATES, "surrogates for this alpha", remedy)
    test, least = SurrogateTest(count, options.alpha), math.ceil(cells * whole / (count + 1))
    warnings = test.warnings(options.surrogates)
    if least > 1:
        warnings.append(
            f"With {count:,} surrogates, a driver that acts in fewer than {least:,} of the "
            f"{cells:,} cells may not reach significance. More surrogates would show it."
        )
    return test, warnings


def _links(data: MapData, settings: Settings, context: Context) -> CellLinks:
    each = sum(_least_seconds(split.shared, settings) for split in data.splits)
    cells = len(data.cells)
    context.afford(
        each * cells / (context.workers or thread_count()),
        "Use fewer cells, drivers or lags"
        + ("." if is_compiled(settings) else ", or the ParCorr test with engine=fast."),
    )
    size = min(_CHUNK_VALUES / sum(field.rows for field in data.fields), _CHUNK_SECONDS / each)
    parts = np.array_split(data.cells, min(cells, math.ceil(cells / size)))
    chunks = (
        Chunk(data.splits, settings, [field.read(part) for field in data.fields]) for part in parts
    )
    found, done = [], 0
    context.report(0, f"0 of {counted(cells, 'cell')}")
    for links in context.spread(analyse, chunks):
        found.append(links)
        done += len(links.kind)
        context.report(done / cells, f"{done:,} of {counted(cells, 'cell')}")
    return CellLinks.joined(found)


def _least_seconds(shared: Prepared, settings: Settings) -> float:
    """For one cell on one core, where every possible link is tested once."""
    tests, rows = settings.links(len(shared.names)), int(shared.train.wanted.sum())
    if is_compiled(settings):
        return (tests + rows) * 5e-8
    each = 3e-5
    if settings.test == "CMIknn":
        each += 12 * rows**2 * 1e-10
    return tests * each * (1 if settings.engine == "fast" else 10)


def _record(
    record: DataRecord, untested: list[str], ruled_out: list[str], skipped: int, coded: int
) -> DataRecord:
    reason = "In every cell it is missing, constant or a copy of another variable."
    notes = {
        f"forbid rules out a link into the target from {listed(ruled_out)}. Such a variable has no "
        "map, but stays in the search, where it may drive the others.": len(ruled_out),
        f"Skipped for being masked, constant, too short or without a driver: "
        f"{counted(skipped, 'cell')}.": skipped,
        f"Codes such as -999 in the fields count as missing: {counted(coded, 'value')}.": coded,
    }
    return replace(
        record,
        variables=[name for name in record.variables if name not in untested],
        set_aside=record.set_aside + [{"name": name, "reason": reason} for name in untested],
        notes=record.notes + [note for note, count in notes.items() if count],
    )
