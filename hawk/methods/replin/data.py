"""From the user's files to features, classes and regimes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from hawk import limits
from hawk.errors import InputError
from hawk.finding import DataRecord
from hawk.methods.graphs import acyclic_graph
from hawk.methods.replin.features import feature_values, feature_variables
from hawk.options.replin import ReplinOptions
from hawk.prepare.categories import without_slips
from hawk.prepare.names import find_name, folded, match_edge, match_name
from hawk.prepare.samples import hold_out
from hawk.prepare.split import refuse_shared_rows, require_rows
from hawk.read.sources import read_arrays
from hawk.wording import counted, listed

OBSERVED = -1
MOST_LABELS, MOST_CLASSES = 50, 1000
_LEAST_INTERVENTIONAL = 10
_NOTHING = {"", "-", "0", "no", "none", "false", "obs", "observed", "observation", "observational"}


@dataclass(frozen=True)
class Rows:
    features: np.ndarray  # rows × features
    classes: np.ndarray  # rows × labels; -1 for a class that training never saw
    intervened: np.ndarray  # the label that was set, or OBSERVED
    number: np.ndarray  # in the user's file, from 0

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(*(array[rows] for array in vars(self).values()))

    @property
    def regimes(self) -> dict[str, np.ndarray]:
        is_set = self.intervened != OBSERVED
        return {"observational": ~is_set, "interventional": is_set}

    def split(self, fraction: float, seed: int) -> tuple["Rows", "Rows"]:
        """Kept and held-out rows. Each kind of intervention is shared out, as some are rare."""
        is_held = np.zeros(len(self), bool)
        for kind in np.unique(self.intervened):
            own = np.flatnonzero(self.intervened == kind)
            is_held[own[hold_out(len(own), fraction, seed)[1]]] = True
        return self[~is_held], self[is_held]


@dataclass(frozen=True)
class Task:
    labels: list[str]
    classes: list[list[str]]
    parents: np.ndarray  # [effect, cause]
    feature_names: list[str]
    train: Rows
    test: Rows
    record: DataRecord


def load_task(options: ReplinOptions) -> Task:
    data = read_arrays(options.dataset_train, options.missing_value)
    notes = data.attrs["notes"]
    known, where = _names(data), "the training data"
    labels = [
        *dict.fromkeys(match_name(n, known, "Label", where, "labels") for n in options.labels)
    ]
    limits.require_at_most(len(labels), MOST_LABELS, "labels", "Predict fewer at a time.")
    edges = [match_edge(edge, labels, "labels", "edges") for edge in options.edges]
    graph = acyclic_graph(labels, edges, "The graph in edges", "edges")
    marker = match_name(
        options.intervention_column, known, "Intervention column", where, "intervention_column"
    )
    record = DataRecord([], 0, 0, notes=notes)
    variables = feature_variables(data, [*labels, marker], options.features, record)
    templates = [data[name].isel(dict.fromkeys(data[marker].dims, 0)) for name in variables]
    classes = [_classes(data, label) for label in labels]

    def rows_of(dataset: xr.Dataset, option: str) -> Rows:
        own = [
            match_name(name, _names(dataset), "The variable", option, option)
            for name in (marker, *labels, *variables)
        ]
        texts = pd.concat([_texts(dataset, name) for name in own[: len(labels) + 1]], axis=1)
        features = feature_values(dataset, own[0], own[len(labels) + 1 :], templates, option)
        codes = [_codes(texts.iloc[:, at], names) for at, names in enumerate(classes, 1)]
        intervened = _intervened(texts.iloc[:, 0], labels, marker)
        rows = Rows(features, np.stack(codes, axis=1), intervened, np.arange(len(texts)))
        is_usable = texts.iloc[:, 1:].notna().to_numpy().all(axis=1) & ~np.isnan(features).all(1)
        if lost := int((~is_usable).sum()):
            notes.append(f"Left out of {option}, lacking a label or all features: {lost:,} rows.")
        if unseen := int((rows.classes[is_usable] < 0).any(axis=1).sum()):
            notes.append(f"Classes unseen in training count as errors in {counted(unseen, 'row')}.")
        if gaps := int(np.isnan(features[is_usable]).sum()):
            notes.append(f"The training mean fills {counted(gaps, 'missing value')} in {option}.")
        return rows[is_usable]

    train = rows_of(data, "dataset_train")
    if options.dataset_test:
        held = read_arrays(options.dataset_test, options.missing_value)
        notes += held.attrs["notes"]
        test = rows_of(held, "dataset_test")
        refuse_shared_rows(train.features, test.features)
    else:
        train, test = train.split(options.test_fraction, options.seed)
    _require_both_regimes(train, marker, labels)
    chances = max(len(train), len(test)) * len(labels) * max(map(len, classes))
    remedy = "Group rare classes, or use fewer labels or rows."
    limits.require_at_most(chances, limits.VALUES, "rows × labels × classes", remedy)
    record.variables, record.rows_train, record.rows_test = (
        variables + labels,
        len(train),
        len(test),
    )
    record.units = {n: str(data[n].units) for n in variables if data[n].attrs.get("units")}
    names = [f"{one.name}{list(at) or ''}" for one in templates for at in np.ndindex(one.shape)]
    parents = np.array([[graph.has_edge(cause, effect) for cause in labels] for effect in labels])
    return Task(labels, classes, parents, names, train, test, record)


def _names(data: xr.Dataset) -> list[str]:
    return [str(name) for name in data.variables if name not in data.dims]


def _texts(data: xr.Dataset, name: str) -> pd.Series:
    """A column of classes, spelled alike whether it was stored as 1, 1.0 or '1'."""
    if data[name].ndim != 1:
        raise InputError(f"'{name}' must hold one value for each sample. Save it as one column.")
    column = without_slips(pd.Series(data[name].to_numpy()))
    spelled = {
        value: f"{value:.15g}" if isinstance(value, float) else str(value).strip() or None
        for value in column.dropna().unique().tolist()
    }
    return column.map(spelled).astype(object)


def _classes(data: xr.Dataset, label: str) -> list[str]:
    names = sorted(_texts(data, label).dropna().unique())
    remedy = "A label holds classes, so group its values first."
    limits.require_at_most(len(names), MOST_CLASSES, f"classes in the label '{label}'", remedy)
    if len(names) < 2:
        raise InputError(
            f"The label '{label}' has fewer than two classes, so there is nothing to predict. "
            "Leave it out of labels and edges.",
            "labels",
        )
    if data[label].dtype.kind == "f" and sum("." in name for name in names) > 20:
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


def _require_both_regimes(train: Rows, marker: str, labels: list[str]) -> None:
    seen, done = (int(rows.sum()) for rows in train.regimes.values())
    if done < _LEAST_INTERVENTIONAL:
        raise InputError(
            f"The training data have {done or 'no'} interventional rows, and at least "
            f"{_LEAST_INTERVENTIONAL} are needed. In the column '{marker}', write the label that "
            f"was set ({listed(labels, last='or')}) in each row that comes from an experiment.",
            "intervention_column",
        )
    remedy = f"Leave '{marker}' empty in the rows where nothing was set"
    require_rows(seen, "the observational data have", remedy)
