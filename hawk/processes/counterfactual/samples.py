"""A study of independent rows, with a model that is given or fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.core.limits import require_at_most
from hawk.core.wording import counted, listed
from hawk.data.prepare.categories import as_labels, as_numbers, refuse_stray_text
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.names import find_name
from hawk.data.prepare.overlap import copied_rows, unscored
from hawk.processes.counterfactual.calendar import find_calendar
from hawk.processes.counterfactual.confounding import factorise
from hawk.processes.counterfactual.document import MOST_STATES, read_model
from hawk.processes.counterfactual.fitting import MOST_ROWS, FittedModel, TrainingRows, levels_of
from hawk.processes.counterfactual.links import StatedLinks, Structure
from hawk.processes.counterfactual.model import Discrete, Model, Node, Values
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Question, value_of
from hawk.processes.counterfactual.study import Study

if TYPE_CHECKING:
    from hawk.data.prepare.samples import SampleSet


def given_study(options: CounterfactualOptions) -> Study:
    model, units = read_model(options.model)
    graph = nx.DiGraph()
    graph.add_nodes_from(model)
    graph.add_edges_from((cause, name) for name, node in model.items() for cause in node.parents)
    record = DataRecord(list(model), 0, 0, units, notes=["The model was given, and not fitted."])
    study = Study(model, graph, Question.read(options, graph), record)
    if options.dataset_test:
        # Nothing is converted: a given model's units are only labels, in its author's own words.
        test = _read(options, "dataset_test")
        _add_test(study, test, np.arange(len(test)))
    return study


def fitted_study(options: CounterfactualOptions, links: StatedLinks, context: Context) -> Study:
    samples = _read(options, "dataset_train")
    structure = links.structure(samples.names)
    every, _ = samples.split(0, options.seed)
    if options.dataset_test:
        test = _read(options, "dataset_test")
        own = _TestRows(test, np.arange(len(test)), test.times.counted_like(samples.times))
        study = _fitted(samples, every, own, structure, options, context)
        _mark_copies(study)
        return study
    kept, held = samples.split(options.test_fraction, options.seed)
    cut = _TestRows(samples.take(held), held, samples.times.steps[held])
    study = _fitted(samples, every, cut, structure, options, context.part(0, 0.6))
    if len(held):
        study.record.rows_train, study.is_copy = len(kept), np.ones(len(held), bool)
        study.record.notes.append(
            "The effects and counterfactuals use every row. Scores come from a second fit, for "
            f"which {counted(len(held), 'row')} were held out."
        )
        rest = context.part(0.6, 1)
        study.fit_for_scores(lambda: _fitted(samples, kept, cut, structure, options, rest))
    return study


@dataclass(frozen=True)
class _TestRows:
    samples: SampleSet
    positions: np.ndarray  # in their file
    steps: np.ndarray | None  # in time, counted as those of dataset_train


def _fitted(
    samples: SampleSet,
    kept: np.ndarray,
    test: _TestRows,
    structure: Structure,
    options: CounterfactualOptions,
    context: Context,
) -> Study:
    """The study of a model that is fitted to the `kept` samples."""
    question = structure.question
    parents, proxies = factorise(
        structure.graph, structure.hidden, question.changed, question.outcome
    )
    record = DataRecord(list(parents), len(kept), 0, samples.units(parents), notes=[*samples.notes])
    columns = [name for name in samples.names if name != samples.dimension]
    reasons = (
        dict.fromkeys(columns, "It is not in the graph.")
        | dict.fromkeys(structure.graph, "The effect on it is not identifiable.")
        | dict.fromkeys(structure.hidden, "It is taken as hidden.")
        | structure.left_out
    )
    record.put_aside({name: why for name, why in reasons.items() if name not in parents})
    if len(kept) > MOST_ROWS:
        some = np.random.default_rng(options.seed).choice(len(kept), MOST_ROWS, replace=False)
        kept = kept[np.sort(some)]
        record.notes.append(f"The model was fitted on {MOST_ROWS:,} training rows, at random.")
    train = _rows(samples.take(kept), list(parents))
    calendar = None
    if samples.times.frequency.is_dated and options.anomalies == "auto":
        axis = Axis(samples.times.frequency, samples.times.steps[kept])
        calendar = find_calendar(train, axis, test.steps, samples.names)
    if calendar:
        parents = calendar.among(parents)
        train = replace(train, columns=train.columns | calendar.train, calendar=[*calendar.train])
        record.notes += calendar.notes
    fit = FittedModel(parents, proxies, train, options, context)
    study = Study(fit.model, structure.graph, question, record, fit=fit)
    if len(test.samples):
        _add_test(study, test.samples.in_units_of(samples, parents), test.positions)
        study.test |= calendar.test if calendar else {}
    return study


def _mark_copies(study: Study) -> None:
    assert study.fit is not None
    names = [name for name in study.record.variables if name in study.test]
    known, new = (
        np.column_stack([own[n] for n in names]) for own in (study.fit.train.columns, study.test)
    )
    study.is_copy = copied_rows(known, new)
    study.warnings += unscored(study.is_copy)


def _read(options: CounterfactualOptions, option: str) -> SampleSet:
    from hawk.data.prepare.samples import (
        read_samples,  # loads xarray, which a given model does without
    )

    return read_samples(getattr(options, option), option, options.missing_value, only_columns=True)


def _rows(samples: SampleSet, names: Sequence[str]) -> TrainingRows:
    columns, levels, words = {}, {}, {}
    for name in names:
        column = samples.column(name)
        if column.dtype.kind in "fiub":
            columns[name] = as_numbers(column)
            own = levels_of(columns[name])
        else:
            refuse_stray_text(column, samples.option)
            codes, states = pd.factorize(as_labels(column), sort=True)
            remedy = "Merge rare ones, or leave it out of the graph."
            require_at_most(len(states), MOST_STATES, f"different texts in '{name}'", remedy)
            columns[name], words[name] = np.where(codes < 0, np.nan, codes), tuple(states)
            own = tuple(map(float, range(len(states))))
        if own:
            levels[name] = own
    return TrainingRows(columns, levels, words, samples.in_time)


def _add_test(study: Study, test: SampleSet, positions: np.ndarray) -> None:
    model = {name: study.model[name] for name in study.record.variables}
    study.test = _encoded(model, test, study.warnings)
    study.test_rows, study.record.rows_test = positions, len(test)
    study.record.notes += [note for note in test.notes if note not in study.record.notes]
    if not study.test:
        raise InputError(
            f"The test data have none of the model's variables, {listed(model)}. Their "
            f"columns are {listed(test.names)}. Rename those.",
            "dataset_test",
        )
    if absent := [name for name in model if name not in study.test]:
        study.warnings.append(
            f"The test data have no column for {listed(absent)}, taken there as unobserved."
        )


def _encoded(model: Model, test: SampleSet, warnings: list[str]) -> Values:
    columns = {}
    for name, node in model.items():
        spelling = find_name(name, test.names)
        if spelling is None or (spelling != name and spelling in model):
            continue
        column = test.column(spelling)
        if column.dtype.kind in "fiub" and not isinstance(node, Discrete):
            columns[name] = as_numbers(column)
            continue
        codes, texts = pd.factorize(column)
        columns[name] = np.array([*(_state(node, str(text)) for text in texts), np.nan])[codes]
        if (is_new := np.isnan(columns[name]) & (codes >= 0)).any():
            warnings.append(
                f"In {counted(int(is_new.sum()), 'test row')}, {name} has a state that the model "
                f"lacks, such as '{column[is_new].iloc[0]}'. It was taken as unobserved."
            )
    return columns


def _state(node: Node, text: str) -> float:
    try:
        return value_of(node, text, "dataset_test")
    except InputError:
        if isinstance(node, Discrete):
            return np.nan
        raise
