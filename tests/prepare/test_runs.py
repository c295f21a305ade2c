"""Runs of one system, told by step numbers that start again."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import hawk
from hawk import InputError
from hawk.core import limits
from hawk.processes.cfl.data import prepare as prepare_cfl
from hawk.processes.cfl.options import CflOptions
from tests.reading import read_table


def runs(count=5, length=30, seed=0):
    values = np.random.default_rng(seed).standard_normal((count * length, 2))
    index = pd.MultiIndex.from_product([range(1, count + 1), range(length)], names=["run", "step"])
    return pd.DataFrame(values, index, ["x", "target"]).reset_index()


def stretches(period):
    """The rows between gaps that no lag can cross."""
    rows = np.flatnonzero(~np.isnan(period.values).all(axis=1))
    return np.split(period.values[rows], np.flatnonzero(np.diff(rows) > 2 * limits.LAG + 1) + 1)


LAYOUTS = {
    "labelled": lambda table: [table],
    "unlabelled": lambda table: [table.drop(columns="run")],
    "interleaved": lambda table: [table.sort_values(["step", "run"])],
    "named t": lambda table: [table.rename(columns={"step": "t"})],
    "a file each": lambda table: [own.drop(columns="run") for _, own in table.groupby("run")],
    "by variable": lambda table: [table.drop(columns="target"), table.drop(columns="x")[::-1]],
    "NetCDF": lambda table: [table.drop(columns="run").set_index("step").to_xarray()],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_lag_reaches_from_one_run_into_another(layout, prepare):
    table = runs()
    data = prepare(*LAYOUTS[layout](table))
    assert data.names == ["x", "target"]
    assert_array_equal(stretches(data.train), table[data.names].to_numpy().reshape(5, 30, 2))
    assert_array_equal(data.recipe.train.member, table["run"] - 1)
    notes = " ".join(data.record.notes)
    assert "taken as 5 runs" in notes
    assert "No row exists" not in notes


def test_test_data_are_further_runs(prepare):
    data = prepare(runs(), test=[runs(2, seed=1)])
    assert len(stretches(data.test)) == 2
    assert data.recipe.test.steps[0] - data.recipe.train.steps[-1] > 2 * limits.LAG
    assert data.recipe.test.span == "step 0 of run 1 to step 29 of run 2"


def test_files_with_other_runs_are_refused(prepare):
    with pytest.raises(InputError, match="do not hold the same runs"):
        prepare(runs().drop(columns="x"), runs(4).drop(columns="target"))


def test_a_slip_in_the_step_numbers_is_named(prepare):
    table = runs()
    with pytest.raises(InputError, match="a run has duplicate times"):
        prepare(pd.concat([table[:9], table[8:]]))
    with pytest.raises(InputError, match=r"row 8 .* no time in 'step'"):
        prepare(table.assign(step=table["step"].drop(7)))


def test_a_measurement_named_t_is_no_step_number(prepare):
    table = runs().drop(columns=["run", "step"]).assign(T=lambda own: (3 * own.x).round())
    assert prepare(table).names == ["x", "target", "T"]


def handed_over():
    """The target starts each run with the last x of the run before, and owes it nothing else."""
    table = runs(100, 4)
    table.loc[table["step"] == 3, "x"] *= 5
    return table.assign(target=table["target"].mask(table["step"] == 0, table["x"].shift()))


def test_pcmci_finds_no_link_across_runs():
    def links(table):
        found = hawk.pcmci(dataset_train=table, max_lag=1).to_dict()["links"]
        return [(link["source"], link["target"], link["lag"]) for link in found]

    assert ("x", "target", 1) in links(handed_over()[["x", "target"]])
    assert not links(handed_over())


def test_cfl_pairs_no_rows_across_runs():
    table = runs()
    options = {"dataset_train": table, "cause": "x", "effect": "target", "lag": 1}
    causes, effects = prepare_cfl(CflOptions.parse(options | {"test_fraction": 0})).train
    assert len(causes) == 5 * 29
    assert_array_equal(table["run"][causes], table["run"][effects])


def test_samples_line_up_by_run_and_step():
    table = runs()
    shuffled = table.drop(columns="x").sort_values(["step", "run"])
    found = read_table([table.drop(columns="target"), shuffled])
    assert_array_equal(found[["x", "target"]], table[["x", "target"]])
