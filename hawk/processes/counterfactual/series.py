"""A study of time series, whose mechanisms may reach back in time."""

from contextlib import suppress

import numpy as np

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.data.options import SeriesOptions
from hawk.data.prepare.datasets import Datasets, read_files, read_options, with_test_data
from hawk.data.prepare.file_series import FileSeries, ReadOptions
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.prepared import Prepared
from hawk.data.prepare.series import prepare_datasets, with_held_out
from hawk.data.prepare.split import regular_grid
from hawk.graph.order import causal_order
from hawk.processes.counterfactual.fitting import MOST_ROWS, FittedModel, TrainingRows, levels_of
from hawk.processes.counterfactual.links import StatedLinks, Structure
from hawk.processes.counterfactual.model import Values
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.study import Study, StudyPeriod, Timeline


def _series_options(options: CounterfactualOptions, **more: object) -> SeriesOptions:
    shared = SeriesOptions.model_fields.keys() & CounterfactualOptions.model_fields.keys()
    return SeriesOptions.parse({name: getattr(options, name) for name in shared} | more)


def _reading(options: CounterfactualOptions, links: StatedLinks) -> ReadOptions:
    return read_options(_series_options(options), links.words, only_named=True)


def read_if_series(options: CounterfactualOptions, links: StatedLinks) -> list[FileSeries]:
    """The training files, or nothing if their rows are to be taken as samples."""
    is_called_for = links.has_lags or options.time_column is not None or bool(options.select)
    if options.rows == "samples" and is_called_for:
        raise InputError(
            "Lags, time_column and select need a time series, but rows is samples. Leave out "
            "one or the other.",
            "rows",
        )
    reading = _reading(options, links)
    if is_called_for or options.rows == "series":
        _require_only_series_options(options)
        return read_files(options.dataset_train, reading)
    if options.rows == "auto" and not (options.evidence or options.hidden):
        with suppress(InputError):  # such as the repeated dates of a survey
            files = read_files(options.dataset_train, reading)
            has_text = any(reading.among(list(file.set_aside), file.stem) for file in files)
            if all(file.axis.frequency.is_dated for file in files) and not has_text:
                return files
    return []


def _require_only_series_options(options: CounterfactualOptions) -> None:
    if options.evidence:
        raise InputError(
            "In a time series the whole test period is the evidence. Leave out evidence, and give "
            "the period of interest as dataset_test.",
            "evidence",
        )
    if options.hidden:
        raise InputError(
            "Hawk cannot tell whether an effect is identifiable in a time series with hidden "
            "variables. Leave out hidden, or give the lagged values as columns of a table.",
            "hidden",
        )


def series_study(
    files: list[FileSeries], options: CounterfactualOptions, links: StatedLinks, context: Context
) -> Study:
    offered = [name for file in files for name in [*file.offered, *file.set_aside]]
    structure = links.structure(list(dict.fromkeys(offered)))
    names = causal_order(structure.present)
    wanted = _series_options(options, target_column_name=structure.question.outcome, features=names)
    datasets = with_test_data(files, _reading(options, links), wanted)

    def fitted(data: Datasets, part: Context) -> Study:
        return _fitted(prepare_datasets(data, wanted), data, structure, options, part)

    study = fitted(datasets.uncut() if datasets.is_cut else datasets, context.part(0, 0.6))
    if datasets.is_cut:
        # A storyline is no forecast: it takes its period's own noises, so the best fit serves it.
        assert study.timeline is not None
        study.timeline.test = study.timeline.train.ending(datasets.test.axis)
        study.record = with_held_out(study.record, datasets, "effects and the storyline")
        study.fit_for_scores(lambda: fitted(datasets, context.part(0.6, 1)))
    elif not datasets.tests:
        study.record.notes.append("With no test period, the storyline covers the training period.")
    return study


def _fitted(
    data: Prepared,
    datasets: Datasets,
    structure: Structure,
    options: CounterfactualOptions,
    context: Context,
) -> Study:
    names = causal_order(structure.present)
    for column in data.record.set_aside:
        if column["name"] in names:
            raise InputError(
                f"'{column['name']}' cannot be fitted. {column['reason']} Remove it from the graph"
                f"{', or set anomalies to none' if data.record.removed else ''}.",
                "edges",
            )
    record = data.record
    record.put_aside(structure.left_out)
    parents: dict[str, list[str]] = {name: [] for name in names}
    lagged = {}
    for cause, effect, lag in structure.edges:
        parents[effect].append(f"{cause} (lag {lag})" if lag else cause)
        lagged[parents[effect][-1]] = cause, lag
    lagged |= {name: (name, 0) for name in names}
    train, test = _periods(data, datasets.train.axis, datasets.test.axis, lagged)
    columns = {label: column[-MOST_ROWS:] for label, column in _columns(train, lagged).items()}
    if len(train) - train.lead > MOST_ROWS:
        record.notes.append(f"The model was fitted on the last {MOST_ROWS:,} training steps.")
    states = {name: () if record.removed else levels_of(columns[name]) for name in names}
    levels = {label: states[name] for label, (name, _) in lagged.items() if states[name]}
    fit = FittedModel(parents, {}, TrainingRows(columns, levels, in_time=True), options, context)
    study = Study(fit.model, structure.graph, structure.question, record, fit=fit)
    study.timeline = Timeline(lagged, train, test or train, data.step)
    if test is not None:
        study.test = _columns(test, lagged)
        for name in set(names) & set(levels):
            is_known = np.isin(test.values[name], levels[name])
            test.values[name] = np.where(is_known, test.values[name], np.nan)
    if record.removed:
        record.notes.append("The storyline has them added back, and so is in the data's own units.")
    return study


def _periods(
    data: Prepared, train: Axis, test: Axis, lagged: dict[str, tuple[str, int]]
) -> tuple[StudyPeriod, StudyPeriod | None]:
    lead = max(lag for _, lag in lagged.values())
    unknown = np.full((lead, len(data.names)), np.nan)

    def period(part: str, axis: Axis, before: np.ndarray) -> StudyPeriod:
        own = getattr(data, part)
        values, baseline = (
            dict(zip(data.names, np.concatenate(parts).T, strict=True))
            for parts in ((before, own.values), (np.zeros_like(before), own.baseline))
        )
        real = regular_grid(axis, (), 1).rows
        if axis.frequency.is_dated:
            # Steps without a row have no baseline, yet a held value needs one.
            for column in baseline.values():
                column[lead:] = np.interp(np.arange(len(own.values)), real, column[lead + real])
        return StudyPeriod(values, baseline, lead, lead + real, axis)

    first = period("train", train, unknown)
    if not len(test.steps):
        return first, None
    gap = int(test.steps[0] - train.steps[-1]) - 1
    between = unknown[:gap] if gap >= 0 else unknown
    before = np.concatenate([unknown, data.train.values, between])
    return first, period("test", test, before[len(before) - lead :])


def _columns(period: StudyPeriod, lagged: dict[str, tuple[str, int]]) -> Values:
    return {
        label: period.values[name][period.lead - lag : len(period) - lag]
        for label, (name, lag) in lagged.items()
    }
