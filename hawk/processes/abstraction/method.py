"""The `abstraction` process."""

from dataclasses import astuple, fields, replace

import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord, Finding
from hawk.core.threads import serial_algebra
from hawk.data.prepare.names import match_name
from hawk.data.prepare.overlap import copied_rows, refuse_copies
from hawk.data.prepare.samples import SampleSet, read_samples
from hawk.processes.abstraction import transport
from hawk.processes.abstraction.binning import find_state_spaces
from hawk.processes.abstraction.columns import column_of
from hawk.processes.abstraction.document import ProblemFile, read_problem
from hawk.processes.abstraction.learned import LearnedAbstraction
from hawk.processes.abstraction.models import build_model
from hawk.processes.abstraction.options import AbstractionOptions
from hawk.processes.abstraction.problem import Problem, Solution, build_problem
from hawk.processes.abstraction.result import AbstractionAnswer, TransportErrors, TransportScores

# An order that nobody asked for is pointed out when it adds this much to the error.
_COSTLY_ORDER = 0.05


@serial_algebra()
def run(
    options: AbstractionOptions, context: Context
) -> Finding[AbstractionAnswer, LearnedAbstraction]:
    file = read_problem(options.problem)
    low, high, test = _samples(file, options)
    low_spaces, high_spaces = find_state_spaces(file, low, high, options.bins)
    models = build_model(file.low, low_spaces, low), build_model(file.high, high_spaces, high)
    numeric = {name for name, space in low_spaces.items() if space.values is not None}
    numeric_images = {name for name, space in high_spaces.items() if space.values is not None}
    ordered = _ordered(file, options.ordered, numeric, numeric_images)
    problem = build_problem(file, *models, ordered)

    solution = _solve(problem, options, context.part(0.05, 0.6))
    learned = LearnedAbstraction(options.method, *models, problem, solution)
    warnings = learned.warnings()
    if ordered and not options.ordered and learned.error > _COSTLY_ORDER:
        loose = replace(problem, targets=[replace(t, ordered=False) for t in problem.targets])
        error = loose.errors(_solve(loose, options, context.part(0.6, 0.9)).maps).max()
        if error < learned.error - _COSTLY_ORDER:
            warnings.append(
                f"Numeric states were kept in order. Out of order, the error would be {error:.3f}. "
                "If the numbers are only codes, set ordered to none."
            )

    transported = transport.transport(file, problem, solution.maps, low) if low else None
    errors = {}
    if test:
        own = [transport.measured_rows(file, problem, high)] if high else []
        pooled = transport.pooled_rows(file, problem, low) if low else None
        held_out = transport.measured_rows(file, problem, test)
        errors = transport.prediction_errors(
            file, problem, own, transported, pooled, held_out, options.lasso_penalty
        )
    columns = [field.name for field in fields(TransportErrors)]
    by_effect = pd.DataFrame([*map(astuple, errors.values())], [*errors], columns, float)
    scores = TransportScores(**by_effect.mean(skipna=False).to_dict(), by_variable=errors)

    return Finding(
        summary=learned.summary(scores),
        answer=learned.answer(scores),
        data=DataRecord(
            variables=[entry.name for entry in (*file.low, *file.high)],
            rows_train=len(low) if low else 0,
            rows_test=len(test) if test else 0,
            notes=_notes(file, low, high, test, transported) + learned.notes(),
        ),
        tables=learned.tables()
        | {
            "transported": transport.as_table(file, problem, transported),
            "scores": by_effect.rename_axis("effect").reset_index(),
        },
        warnings=warnings,
        resolved={"ordered": ordered or options.ordered},
        details=learned,
    )


def _samples(
    file: ProblemFile, options: AbstractionOptions
) -> tuple[SampleSet | None, SampleSet | None, SampleSet | None]:
    """The low-level rows, the high-level rows to learn from, and those held out."""
    low, high, test = (
        read_samples(sources, option, options.missing_value, only_columns=True) if sources else None
        for option in ("dataset_train", "dataset_abstract", "dataset_test")
        for sources in [getattr(options, option)]
    )
    if test and not (low or high):
        raise InputError(
            "dataset_test scores predictions, but there are no rows to predict from. "
            "Give dataset_train or dataset_abstract too.",
            "dataset_test",
        )
    if high and test:
        test = test.in_units_of(high, [str(column_of(high, entry).name) for entry in file.high])
        known, new = (pd.concat([column_of(s, e) for e in file.high], axis=1) for s in (high, test))
        refuse_copies(copied_rows(known, new))
    elif high:
        kept, held = high.split(options.test_fraction, options.seed)
        high, test = high.take(kept), high.take(held) if len(held) else None
    return low, high, test


def _ordered(
    file: ProblemFile, asked: list[str], numeric: set[str], numeric_images: set[str]
) -> list[str]:
    names = [entry.name for entry in file.high]
    if not asked:
        return [
            entry.name
            for entry in file.high
            # The joint states of several variables have no one order.
            if len(members := file.members(entry.name)) == 1
            and members[0].name in numeric
            and entry.name in numeric_images
            and (entry.cpt is None or members[0].cpt is None)
        ]
    if [name.casefold() for name in asked] == ["none"] and asked[0] not in names:
        return []
    image = file.variable_map | {name: name for name in names}
    chosen = {
        image[match_name(name, list(image), "Ordered variable", "variable_map", "ordered")]
        for name in asked
    }
    return [name for name in names if name in chosen]


def _solve(problem: Problem, options: AbstractionOptions, context: Context) -> Solution:
    # Each learner is imported on use: one needs numba, the other JAX.
    if options.method == "search":
        from hawk.processes.abstraction.search import search

        return search(problem, options.seed, options.effort, context)
    from hawk.processes.abstraction.gradient import learn

    return learn(problem, options, context)


def _notes(
    file: ProblemFile,
    low: SampleSet | None,
    high: SampleSet | None,
    test: SampleSet | None,
    transported: transport.HighLevelRows | None,
) -> list[str]:
    notes = [*dict.fromkeys(note for own in (low, high, test) if own for note in own.notes)]
    for level, entries, samples in (("low", file.low, low), ("high", file.high, high)):
        if samples and any(entry.cpt is None for entry in entries):
            notes.append(
                f"The {level}-level tables are relative frequencies in {len(samples):,} "
                f"rows of {samples.option}, each over the rows that have its variables."
            )
    if transported and (gappy := (np.array([*transported.codes.values()]) < 0).any(axis=0).sum()):
        notes.append(f"Missing values leave a gap in {gappy:,} of the transported rows.")
    return notes
