import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hawk
from hawk.processes.abstraction.problem import MapTarget
from hawk.processes.abstraction.rounding import round_map
from hawk.processes.abstraction.spaces import StateSpace
from tests.abstraction import oracle


@pytest.mark.parametrize("method", ["joint", "independent", "sequential"])
def test_each_learner_finds_the_collapsing_optimum_without_claiming_it(shared_data, method):
    path = shared_data / "abstraction/collapsing.json"
    result = hawk.abstraction(problem=path, method=method).to_dict()
    assert result["error"] == pytest.approx(0.132850395)
    assert not result["optimal"]


def test_weights_and_the_penalty_steer_the_joint_learner():
    problem = oracle.random_problem(4, zeros=0)

    def errors(weights, **options):
        for diagram, weight in zip(problem["diagrams"], weights, strict=True):
            diagram["weight"] = weight
        result = hawk.abstraction(problem=problem, method="joint", **options).to_dict()
        assert all(oracle.is_allowed(problem, *item, []) for item in result["maps"].items())
        assert result["diagram_errors"] == pytest.approx(oracle.scorer(problem)(result["maps"]))
        return result["diagram_errors"]

    first, last = errors([3, 0.01, 0.01]), errors([0.01, 0.01, 3])
    assert first[0] < last[0]
    assert last[2] < first[2]
    assert errors([1, 1, 1], surjectivity_penalty=0) != errors([1, 1, 1], surjectivity_penalty=50)


@given(st.integers(0, 10_000), st.booleans(), st.sampled_from([(7,), (3, 2), (2, 2, 2)]))
def test_rounding_gives_allowed_maps_and_leaves_those_alone(seed, ordered, shape):
    random = np.random.default_rng(seed)
    low = [{"name": f"v{at}", "states": [*random.permutation(n)]} for at, n in enumerate(shape)]
    high = {"name": "H", "states": [*random.permutation(4)]}
    problem = {"low": low, "high": [high], "variable_map": {v["name"]: "H" for v in low}}
    target = MapTarget(
        "H", StateSpace(high["states"]), {v["name"]: StateSpace(v["states"]) for v in low}, ordered
    )
    labels = round_map(target, random.dirichlet([3, 1, 0.3, 0.1], target.size))
    assert oracle.is_allowed(problem, "H", labels, ["H"] * ordered)
    assert (round_map(target, np.eye(4)[labels]) == labels).all()
