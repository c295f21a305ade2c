"""From the user's files to features, classes and regimes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.core.wording import counted, listed
from hawk.data.prepare.categories import as_labels
from hawk.data.prepare.names import find_name, folded, match_edge
from hawk.data.prepare.overlap import copied_rows, refuse_copies
from hawk.data.prepare.samples import SampleSet, read_samples
from hawk.data.prepare.split import hold_out, require_rows
from hawk.graph.order import acyclic_graph
from hawk.processes.replin.features import feature_values, feature_variables
from hawk.processes.replin.options import ReplinOptions

OBSERVED = -1
MOST_LABELS, MOST_CLASSES = 50, 1000
_LEAST_INTERVENTIONAL = 10
_NOTHING = {"", "-", "0", "no", "none", "false", "obs", "observed", "observation", "observational"}


@dataclass(frozen=True)
class LabelledRows:
    """Observational and interventional samples, with the class of each label."""

    features: np.ndarray  # rows × features
    classes: np.ndarray  # rows × labels; -1 for a class that training never saw
    intervened: np.ndarray  # the label that was set, or OBSERVED
    number: np.ndarray  # in the user's file, from 0

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, rows: np.ndarray) -> LabelledRows:
        return LabelledRows(*(array[rows] for array in vars(self).values()))

    @property
    def is_interventional(self) -> np.ndarray:
        return self.intervened != OBSERVED

    @property
    def regimes(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the observational and of the interventional rows."""
        return ~self.is_interventional, self.is_interventional

    def split(self, fraction: float, seed: int, in_time: bool) -> tuple[LabelledRows, LabelledRows]:
        """Kept and held-out rows. Each kind of intervention is shared out, as some are rare."""
        is_held = np.zeros(len(self), bool)
        for kind in np.unique(self.intervened):
            own = np.flatnonzero(self.intervened == kind)
            is_held[own[hold_out(len(own), fraction, seed, in_time)[1]]] = True
        return self[~is_held], self[is_held]


@dataclass(frozen=True)
class ClassificationTask:
    """The labels to predict, the causal graph among them, and the training and test rows."""

    labels: list[str]
    classes: list[list[str]]
    parents: np.ndarray  # [effect, cause]
    feature_names: list[str]
    train: LabelledRows
    test: LabelledRows
    in_time: bool  # then the training rows are in order of time
    record: DataRecord


def load_task(options: ReplinOptions) -> ClassificationTask:
    data = read_samples(options.dataset_train, "dataset_train", options.missing_value)
    labels = [*dict.fromkeys(data.match(name, "Label", "labels") for name in options.labels)]
    limits.require_at_most(len(labels), MOST_LABELS, "labels", "Predict fewer at a time.")
    edges = [match_edge(edge, labels, "labels", "edges") for edge in options.edges]
    graph = acyclic_graph(labels, edges, "The graph in edges", "edges")
    marker = data.match(options.intervention_column, "Intervention column", "intervention_column")
    data = data.along([marker])
    record = DataRecord([], 0, 0)
    variables = feature_variables(data, [*labels, marker], options.features, record)
    record.variables, record.units = variables + labels, data.units(variables)
    classes = [_classes(data.column(label)) for label in labels]

    def rows_of(samples: SampleSet) -> LabelledRows:
        names = [samples.match(name, "The variable") for name in (marker, *labels)]
        samples = samples if samples is data else samples.along(names[:1])
        marks, *texts = (as_labels(samples.column(name)) for name in names)
        rows = LabelledRows(
            feature_values(samples, variables, data),
            np.stack([*map(_codes, texts, classes, strict=True)], axis=1),
            _intervened(marks, labels, marker),
            np.arange(len(samples)),
        )
        record.notes += samples.notes
        is_labelled = np.all([own.notna() for own in texts], axis=0)
        return _usable(rows, is_labelled, samples.option, record.notes)

    train = rows_of(data)
    train = train[np.argsort(data.times.steps[train.number], kind="stable")]
    if options.dataset_test:
        held = read_samples(options.dataset_test, "dataset_test", options.missing_value)
        test = rows_of(held.in_units_of(data, variables))
        refuse_copies(copied_rows(train.features, test.features))
    else:
        train, test = train.split(options.test_fraction, options.seed, data.in_time)
    _require_both_regimes(train, marker, labels)
    size = max(len(train), len(test)) * len(labels) * max(map(len, classes))
    remedy = "Group rare classes, or use fewer labels or rows."
    limits.require_at_most(size, limits.VALUES, "rows × labels × classes", remedy)
    record.rows_train, record.rows_test = len(train), len(test)
    names = [f"{n}{list(at) or ''}" for n in variables for at in np.ndindex(data.one(n).shape)]
    parents = np.array([[graph.has_edge(cause, effect) for cause in labels] for effect in labels])
    return ClassificationTask(labels, classes, parents, names, train, test, data.in_time, record)


def _usable(
    rows: LabelledRows, is_labelled: np.ndarray, option: str, notes: list[str]
) -> LabelledRows:
    usable = rows[is_labelled & ~np.isnan(rows.features).all(axis=1)]
    if lost := len(rows) - len(usable):
        notes.append(f"Left out of {option}, lacking a label or all features: {lost:,} rows.")
    if unseen := int((usable.classes < 0).any(axis=1).sum()):
        notes.append(f"Classes unseen in training count as errors in {counted(unseen, 'row')}.")
    if gaps := int(np.isnan(usable.features).sum()):
        notes.append(f"The training mean fills {counted(gaps, 'missing value')} in {option}.")
    return usable


def _classes(column: pd.Series) -> list[str]:
    label, names = column.name, sorted(as_labels(column).dropna().unique())
    remedy = "A label holds classes, so group its values first."
    limits.require_at_most(len(names), MOST_CLASSES, f"classes in the label '{label}'", remedy)
    if len(names) < 2:
        raise InputError(
            f"The label '{label}' has fewer than two classes, so there is nothing to predict. "
            "Leave it out of labels and edges.",
            "labels",
        )
    if column.dtype.kind == "f" and sum("." in name for name in names) > 20:
        raise InputError(f"The label '{label}' holds measurements. {remedy}", "labels")
    return names


def _codes(texts: pd.Series, classes: list[str]) -> np.ndarray:
    found = {text: find_name(text, classes) for text in texts.dropna().unique()}
    return pd.Index(classes).get_indexer(texts.map(found).astype(object))


def _intervened(texts: pd.Series, labels: list[str], marker: str) -> np.ndarray:
    for text in texts.dropna().unique():
        if find_name(text, labels) is None and folded(text) not in _NOTHING:
            raise InputError(
                f"The column '{marker}' holds '{text:.60}', which is not a label. Write the one "
                f"label that was set in each row ({listed(labels, last='or')}), or nothing.",
                "intervention_column",
            )
    return _codes(texts, labels)


def _require_both_regimes(train: LabelledRows, marker: str, labels: list[str]) -> None:
    observational, interventional = (int(rows.sum()) for rows in train.regimes)
    if interventional < _LEAST_INTERVENTIONAL:
        raise InputError(
            f"The training data have {interventional or 'no'} interventional rows, and at least "
            f"{_LEAST_INTERVENTIONAL} are needed. In the column '{marker}', write the label that "
            f"was set ({listed(labels, last='or')}) in each row that comes from an experiment.",
            "intervention_column",
        )
    remedy = f"Leave '{marker}' empty in the rows where nothing was set"
    require_rows(observational, "the observational data have", remedy)
