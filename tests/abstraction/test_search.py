import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hawk
from hawk.examples.planted import planted_chain
from hawk.processes.abstraction import search
from tests.abstraction import oracle

ORDERS = st.sets(st.sampled_from("ABC")).map(sorted)


def solved(problem, **options):
    return hawk.abstraction(problem=problem, **options).to_dict()


@pytest.mark.parametrize("name", ["basic", "collapsing", "extended", "v_structure"])
def test_published_scenarios_are_proven(shared_data, name):
    expected = json.loads((shared_data / f"abstraction/{name}.expected.json").read_text())
    result = solved(shared_data / f"abstraction/{name}.json")
    assert result["optimal"]
    assert result["error"] == pytest.approx(expected["error"], abs=1e-9)
    own = next(one for one in expected["solutions"] if one["maps"] == result["maps"])
    assert result["diagram_errors"] == pytest.approx(own["diagram_errors"], abs=1e-9)
    assert result["ties"]["count"] == len(expected["solutions"])
    assert ("2 sets of maps tie" in result["summary"]) == (name == "v_structure")


@settings(max_examples=30)
@given(st.integers(0, 10_000), ORDERS)
def test_the_proof_agrees_with_trying_every_map(seed, ordered):
    problem = oracle.random_problem(seed)
    errors, weights = oracle.scorer(problem), [d["weight"] for d in problem["diagrams"]]
    result = solved(problem, ordered=ordered)
    least = min((weights * errors(maps)).max() for maps in oracle.all_maps(problem, ordered))
    assert result["optimal"]
    assert result["weighted_error"] == pytest.approx(least, abs=1e-7)
    assert result["diagram_errors"] == pytest.approx(errors(result["maps"]), abs=1e-7)
    assert all(oracle.is_allowed(problem, *item, ordered) for item in result["maps"].items())


@settings(max_examples=12)
@given(st.integers(0, 10_000), ORDERS)
def test_local_search_alone_reaches_the_proven_optimum(seed, ordered):
    problem = oracle.random_problem(seed)
    proven = solved(problem, ordered=ordered)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_MOST_STATES_TO_PROVE", 0)
        local = solved(problem, ordered=ordered, effort=0.3)
    assert local["weighted_error"] == pytest.approx(proven["weighted_error"], abs=1e-9)
    assert local["optimal"] == (local["error"] == 0)
    assert all(oracle.is_allowed(problem, *item, ordered) for item in local["maps"].items())


@pytest.mark.parametrize("concentration", [1.0, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_planted_maps_are_recovered(concentration, seed):
    problem, maps = planted_chain(100, 6, concentration, seed)
    result = solved(problem)
    assert (result["error"], result["optimal"], result["ties"]["count"]) == (0, True, 1)
    assert result["maps"] == maps
    assert [(d["do"], d["on"]) for d in result["diagrams"]] == [
        (["X"], ["Y"]),
        (["X"], ["Z"]),
        (["Y"], ["Z"]),
    ]


def test_a_noisy_problem_is_unproven_repeatable_and_no_worse_than_the_planted_maps():
    problem, maps = planted_chain(40, 4)
    random = np.random.default_rng(0)
    for variable in problem["low"][1:]:
        variable["cpt"] = (random.multinomial(1000, variable["cpt"]) / 1000).tolist()
    result = solved(problem, effort=0.1)
    planted = oracle.scorer(problem | {"diagrams": result["diagrams"]})(maps).max()
    assert 0 < result["error"] <= planted + 1e-12
    assert not result["optimal"]
    assert "better ones may exist" in result["summary"]
    assert solved(problem, effort=0.1) == result


def test_a_large_exact_abstraction_reports_states_that_nothing_tells_apart():
    problem, maps = planted_chain(40, 4)
    # With two equal rows at the high level, their causes can change places.
    first, second = (np.flatnonzero(np.equal(maps["X"], label)) for label in (0, 1))
    problem["high"][1]["cpt"][1] = problem["high"][1]["cpt"][0]
    for state in second:
        problem["low"][1]["cpt"][state] = problem["low"][1]["cpt"][first[0]]
    result = hawk.abstraction(problem=problem)
    assert result.to_dict()["error"] == 0
    assert "At least" in result.summary
    assert set(np.flatnonzero(result.get("maps").remark == "tied")) == {*first, *second}


def test_a_long_chain_is_summed_out_without_its_joint():
    step = [[0.99, 0.01], [0.02, 0.98]]
    low = [{"name": "v0", "states": [0, 1], "cpt": [0.5, 0.5]}] + [
        {"name": f"v{at}", "states": [0, 1], "parents": [f"v{at - 1}"], "cpt": step}
        for at in range(1, 81)
    ]
    whole = np.linalg.matrix_power(step, 80).tolist()
    high = [low[0], {"name": "end", "states": [0, 1], "parents": ["v0"], "cpt": whole}]
    result = solved({"low": low, "high": high, "variable_map": {"v0": "v0", "v80": "end"}})
    assert result["error"] == 0


def test_search_loads_neither_jax_nor_scikit_learn():
    script = (
        "import sys, hawk; from hawk.examples.planted import planted_chain;"
        "hawk.abstraction(problem=planted_chain(4, 2)[0]);"
        "print([name for name in ('jax', 'sklearn', 'matplotlib') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
