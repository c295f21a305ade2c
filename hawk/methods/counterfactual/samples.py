"""A study of independent rows, with a model that is given or fitted."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd

from hawk.context import Context
from hawk.errors import InputError
from hawk.finding import DataRecord
from hawk.limits import require_at_most
from hawk.methods.counterfactual.confounding import factorise
from hawk.methods.counterfactual.document import MOST_STATES, read_model
from hawk.methods.counterfactual.fitting import MOST_ROWS, Fit, Rows, levels_of
from hawk.methods.counterfactual.links import StatedLinks
from hawk.methods.counterfactual.model import Discrete, Model, Node, Values
from hawk.methods.counterfactual.question import Question, value_of
from hawk.methods.counterfactual.study import Study
from hawk.options.counterfactual import CounterfactualOptions
from hawk.prepare.categories import without_slips
from hawk.prepare.names import find_name
from hawk.prepare.samples import hold_out
from hawk.read.sources import read_table
from hawk.wording import counted, listed


def given_study(options: CounterfactualOptions) -> Study:
    model, units = read_model(options.model)
    graph = nx.DiGraph()
    graph.add_nodes_from(model)
    graph.add_edges_from((cause, name) for name, node in model.items() for cause in node.parents)
    record = DataRecord(list(model), 0, 0, units, notes=["The model was given, and not fitted."])
    study = Study(model, graph, Question.read(options, graph), record)
    if options.dataset_test:
        _add_test(study, read_table(options.dataset_test, options.missing_value))
    return study


def fitted_study(
    options: CounterfactualOptions, links: StatedLinks, is_dated: bool, context: Context
) -> Study:
    table = read_table(options.dataset_train, options.missing_value).reset_index(drop=True)
    structure = links.structure(list(table))
    question = structure.question
    parents, proxies = factorise(
        structure.graph, structure.hidden, question.changed, question.outcome
    )
    share = 0 if options.dataset_test else options.test_fraction
    kept, held = hold_out(len(table), share, options.seed, is_dated)
    record = DataRecord(list(parents), len(kept), 0, notes=list(table.attrs["notes"]))
    record.units = {name: unit for name, unit in table.attrs["units"].items() if name in parents}
    reasons = (
        dict.fromkeys(table, "It is not in the graph.")
        | dict.fromkeys(structure.graph, "The effect on it is not identifiable.")
        | dict.fromkeys(structure.hidden, "It is taken as hidden.")
        | structure.left_out
    )
    record.set_aside = [
        {"name": n, "reason": why} for n, why in reasons.items() if n not in parents
    ]
    if len(kept) > MOST_ROWS:
        kept = np.sort(np.random.default_rng(options.seed).choice(kept, MOST_ROWS, replace=False))
        record.notes.append(f"The model was fitted on {MOST_ROWS:,} training rows, at random.")
    fit = Fit(parents, proxies, _rows(table.iloc[kept], list(parents)), options, context)
    study = Study(fit.model, structure.graph, question, record, fit=fit)
    if options.dataset_test:
        _add_test(study, read_table(options.dataset_test, options.missing_value))
    elif len(held):
        _add_test(study, table.iloc[held])
    if is_dated:
        study.warnings.append(
            "The rows have dates, but were taken as independent samples. A seasonal cycle or a "
            "trend that variables share can pass for an effect, and the intervals may be too "
            "narrow. Give anomalies, or put the season in the graph."
        )
    return study


def _rows(table: pd.DataFrame, names: Sequence[str]) -> Rows:
    columns, levels, words = {}, {}, {}
    for name in names:
        column = table[name]
        if column.dtype.kind in "fiub":
            columns[name] = _numbers(column)
            own = levels_of(columns[name])
        else:
            column = without_slips(column.astype("str"))
            _refuse_stray_text(name, column)
            codes, states = pd.factorize(column, sort=True)
            remedy = "Merge rare ones, or leave it out of the graph."
            require_at_most(len(states), MOST_STATES, f"different texts in '{name}'", remedy)
            columns[name], words[name] = np.where(codes < 0, np.nan, codes), tuple(states)
            own = tuple(map(float, range(len(states))))
        if own:
            levels[name] = own
    return Rows(columns, levels, words)


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _refuse_stray_text(name: str, column: pd.Series) -> None:
    texts = column.dropna()
    stray = texts[pd.to_numeric(texts, errors="coerce").isna()]
    if 0 < len(stray) < 0.05 * len(texts):
        raise InputError(
            f"'{name}' holds numbers, but also the text '{stray.iloc[0]:.40}'. Correct it, or "
            "leave the cell empty.",
            "dataset_train",
        )


def _add_test(study: Study, table: pd.DataFrame) -> None:
    study.test = _encoded(study.model, table, study.warnings)
    study.test_rows, study.record.rows_test = table.index.to_numpy(), len(table)
    if not study.test:
        raise InputError(
            f"The test data have none of the model's variables, {listed(study.model)}. Their "
            f"columns are {listed(table)}. Rename those.",
            "dataset_test",
        )
    if absent := [name for name in study.model if name not in study.test]:
        study.warnings.append(
            f"The test data have no column for {listed(absent)}, taken there as unobserved."
        )


def _encoded(model: Model, table: pd.DataFrame, warnings: list[str]) -> Values:
    columns = {}
    for name, node in model.items():
        spelling = find_name(name, list(table))
        if spelling is None or (spelling != name and spelling in model):
            continue
        column = table[spelling]
        if column.dtype.kind in "fiub" and not isinstance(node, Discrete):
            columns[name] = _numbers(column)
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
