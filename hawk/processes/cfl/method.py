"""The `cfl` process."""

import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import counted, listed
from hawk.processes.cfl.clustering import MOST_CHOSEN
from hawk.processes.cfl.data import prepare
from hawk.processes.cfl.estimate import ConditionalMean, estimate, reduced
from hawk.processes.cfl.experiments import LEAST_EXPERIMENTS, difference_bound, recommend
from hawk.processes.cfl.macro import MacroModel
from hawk.processes.cfl.options import CflOptions
from hawk.processes.cfl.patterns import importance_table
from hawk.processes.cfl.result import CausalPartition, CflAnswer, CflScores, FeatureImportance
from hawk.processes.cfl.states import NO_STATE, cause_states, effect_states, row_shares

_MOST_COMPONENTS = 32
_LISTED_FEATURES = 20


@serial_algebra()
def run(options: CflOptions, context: Context) -> Finding[CflAnswer, MacroModel]:
    context.report(0, "Reading the data")
    data, seed = prepare(options), options.seed
    effects = reduced(data.effect.scaled, data.train[1], _MOST_COMPONENTS, seed)
    if effects is not data.effect.scaled:
        data.record.notes.append(
            f"Effects were compared by their {effects.shape[1]} leading principal components."
        )
    targets = effects[data.train[1]]
    expectation = estimate(data, targets, options.estimator, seed, context.part(0.1, 0.7))
    context.report(0.7, "Finding the cause states")
    causes = cause_states(data, expectation, targets, options.cause_states, seed)
    context.report(0.8, "Finding the effect states")
    own = causes[data.train[0]]
    macro = MacroModel(data, causes, effect_states(data, effects, own, options.effect_states, seed))
    context.report(0.9, "Describing the states")
    recommended = data.train[0, recommend(expectation.expected[data.train[0]], own)]
    importance = importance_table(macro.patterns)
    answer = _answer(
        macro, expectation, recommended, macro.scores(expectation.expected, effects), importance
    )
    return Finding(
        summary=_summary(macro, expectation, answer.scores),
        answer=answer,
        data=data.record,
        tables=_tables(answer, macro, recommended) | {"importance": importance},
        warnings=data.warnings + _warnings(macro, expectation, options),
        resolved={"cause_states": answer.cause_states, "effect_states": answer.effect_states},
        details=macro,
    )


def _answer(
    macro: MacroModel,
    expectation: ConditionalMean,
    recommended: np.ndarray,
    scores: CflScores,
    importance: pd.DataFrame,
) -> CflAnswer:
    data, rows = macro.data, macro.data.test_rows

    def of_test_rows(states: np.ndarray) -> list[int | None]:
        return [None if state == NO_STATE else state for state in states[rows].tolist()]

    causal = None
    if macro.groups:
        causal = CausalPartition(
            states=macro.groups,
            table=row_shares(macro.causal_counts).tolist(),
            rows=macro.causal_counts.sum(axis=1).tolist(),
            test_states=of_test_rows(macro.causal_states),
        )
    leading = importance.groupby("side").head(_LISTED_FEATURES)
    return CflAnswer(
        table=macro.table.tolist(),
        cause_states=len(macro.table),
        effect_states=macro.table.shape[1],
        counts=macro.counts(data.train).tolist(),
        estimator=expectation.estimator,
        validation_r2=expectation.validation_r2,
        causal=causal,
        interventions=[
            recommended[macro.causes[recommended] == state].tolist()
            for state in range(len(macro.table))
        ],
        test_rows=(rows - (len(data.sources[0]) if len(data.sources) > 1 else 0)).tolist(),
        test_cause_states=of_test_rows(macro.causes),
        test_effect_states=of_test_rows(macro.effects),
        test_table=row_shares(macro.counts(data.test)).tolist(),
        scores=scores,
        importance=[FeatureImportance(*row) for row in leading.itertuples(index=False)],
    )


def _tables(
    answer: CflAnswer, macro: MacroModel, recommended: np.ndarray
) -> dict[str, pd.DataFrame]:
    rows, states, groups = macro.rows(), np.arange(answer.cause_states), macro.groups or []
    estimators = [(name, r2, name == answer.estimator) for name, r2 in answer.validation_r2.items()]
    scores = [
        ("R² of the effect, from the full cause", answer.scores.r2),
        ("R² of the effect, from the cause state alone", answer.scores.r2_states),
        ("Share of effect states foretold by the cause state", answer.scores.accuracy),
        ("The same, by always naming the commonest one", answer.scores.accuracy_baseline),
    ]
    return {
        "table": macro.probabilities(macro.counts(macro.data.train), cause_state=states),
        "causal_table": macro.probabilities(
            macro.causal_counts,
            causal_state=np.arange(len(groups)),
            cause_states=[listed(group, most=30) for group in groups],
        ),
        "states": rows,
        "interventions": rows.iloc[recommended]
        .drop(columns=["use", "effect_state", "causal_state"], errors="ignore")
        .reset_index(drop=True),
        "estimators": pd.DataFrame(estimators, columns=["estimator", "validation_r2", "chosen"]),
        "scores": pd.DataFrame(scores, columns=["measure", "value"]).dropna(),
        "test_table": macro.probabilities(macro.counts(macro.data.test), cause_state=states),
    }


def _summary(macro: MacroModel, expectation: ConditionalMean, scores: CflScores) -> str:
    source, (causes, effects) = macro.data.sources[0], macro.table.shape
    cause, effect = listed(source.cause, most=3), listed(source.effect, most=3)
    if causes == 1 and not expectation.is_predictive:
        return (
            f"No macro-states were found: on rows left out of the fit, {cause} did not "
            f"predict the mean of {effect} better than chance."
        )
    sentences = [
        f"The cause ({cause}) has {counted(causes, 'state')}, and the effect ({effect}) has "
        f"{effects}."
    ]
    if causes > 1 and effects == 2:
        chances = listed(f"{chance:.2f}" for chance in macro.table[:, 1])
        meaning = macro.effect_meanings[1] and f" ({macro.effect_meanings[1]})"
        sentences.append(f"By cause state, the chance of effect state 1{meaning} is {chances}.")
    if not np.isnan(scores.accuracy):
        sentences.append(
            f"On the test rows, the cause state foretells the effect state {scores.accuracy:.0%}"
            f" of the time, against {scores.accuracy_baseline:.0%} without it."
        )
    sentences.append(
        "These states are observational: a hidden common cause can set apart states that act alike."
    )
    if macro.groups is None:
        return " ".join([*sentences, "Only experiments can show which are causal."])
    merged = ["+".join(map(str, group)) for group in macro.groups if len(group) > 1]
    sentences.append(
        f"The experiments leave {counted(len(macro.groups), 'causal state')}, "
        + (f"merging states {listed(merged)}." if merged else "as they merge none.")
    )
    return " ".join(sentences)


def _warnings(macro: MacroModel, expectation: ConditionalMean, options: CflOptions) -> list[str]:
    warnings = []
    if not expectation.is_predictive and len(macro.table) > 1:
        warnings.append(
            "On rows left out of the fit, the cause did not predict the effect better than chance, "
            "so these states may be noise."
        )
    for option, asked, count in (
        ("cause_states", options.cause_states, macro.table.shape[0]),
        ("effect_states", options.effect_states, macro.table.shape[1]),
    ):
        if count == MOST_CHOSEN and not asked:
            warnings.append(
                f"No more than {count} states are tried unaided. Set {option} for more."
            )
    if options.experiment_column and not macro.groups:
        warnings.append(
            f"'{options.experiment_column}' marks no usable training row as an experiment."
        )
    if macro.groups:
        counts = macro.counts(macro.data.experiments)
        if len(few := np.flatnonzero(counts.sum(axis=1) < LEAST_EXPERIMENTS)):
            warnings.append(
                f"With fewer than {LEAST_EXPERIMENTS} experiments each, these cause states were "
                f"not tested and stay apart: {listed(few)}."
            )
        if (bound := difference_bound(counts, macro.groups)) > 0.15:
            warnings.append(
                f"Merged states could still differ by up to {bound:.2f} in probability. "
                "More experiments would narrow that."
            )
    return warnings
