import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import hawk


def switches(count=3000, seed=0):
    """Only whether two of the six causes agree in sign matters."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.standard_normal((count, 6))).add_prefix("x_")
    table[["x_0", "x_1"]] = table[["x_0", "x_1"]] / 3 + random.choice([-1, 1], (count, 2))
    truth = table.x_0 * table.x_1 > 0
    return table.assign(
        truth=truth,
        noise=random.standard_normal(count),
        level=3 * truth + random.standard_normal(count),
        weather=np.where(random.random(count) < 0.2 + 0.6 * truth, "wet", "dry"),
    )


TABLE = switches()


def found(table=TABLE, **options):
    return hawk.cfl(dataset_train=table, **{"cause": "x_*", "effect": "level"} | options)


@pytest.mark.parametrize("effect", ["level", "weather", ["level", "noise"]])
def test_two_states_that_no_line_separates(effect):
    result = found(effect=effect).to_dict()
    assert result["estimator"] != "linear"
    assert (result["cause_states"], result["effect_states"]) == (2, 2)
    assert adjusted_rand_score(TABLE.truth[result["test_rows"]], result["test_cause_states"]) > 0.85
    assert np.max(result["table"], axis=1) == pytest.approx(
        np.max(result["test_table"], 1), abs=0.06
    )


def test_rounded_effects_keep_their_states():
    table = TABLE.assign(level=(4 * TABLE.level).round())
    result = found(table, cause="truth", estimator="linear").to_dict()
    assert table.level.nunique() > 20
    assert result["scores"]["accuracy"] > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_no_states_are_found_in_noise(seed):
    result = found(switches(600, seed), effect="noise")
    assert result.to_dict()["table"] == [[1.0]]
    assert result.summary.startswith("No macro-states were found")
    assert len(result.to_bytes("graph")) > 5000


def test_states_forced_on_noise_come_with_a_warning_and_a_flat_table():
    table = switches(2000).assign(noise=lambda rows: rows.noise > 0)
    result = found(table, effect="noise", cause_states=2, effect_states=2, estimator="trees")
    assert "may be noise" in result.to_dict()["warnings"][0]
    assert np.ravel(result.to_dict()["table"]) == pytest.approx([0.5] * 4, abs=0.06)


def test_a_rare_state_is_counted():
    random = np.random.default_rng(0)
    kind = random.choice(4, 6000, p=[0.33, 0.33, 0.32, 0.02])
    table = pd.DataFrame({"kind": np.take(list("abcd"), kind)})
    table["level"] = np.take([0, 5, 10, 12], kind) + random.standard_normal(6000)
    table.loc[:9, "kind"] = table.kind[:10].str.upper()  # slips of the keyboard
    result = found(table, cause="kind", estimator="linear").to_dict()
    assert result["test_cause_states"] == kind[result["test_rows"]].tolist()


def test_importance_names_the_cause_that_matters_and_a_seed_fixes_the_result():
    table = TABLE.assign(level=3 * (TABLE.x_1 > 0) + TABLE.noise, x_9=1.5)
    result = found(table, estimator="perceptron").to_dict()
    first, second = result["importance"][:2]
    assert first["feature"] == "x_1"
    assert first["importance"] > 20 * second["importance"]
    assert result["data"]["set_aside"] == [{"name": "x_9", "reason": "It is constant."}]
    assert found(table, estimator="perceptron").to_dict() == result


def test_test_rows_that_repeat_training_rows_are_pointed_out():
    result = found(dataset_test=TABLE[:200], estimator="linear").to_dict()
    assert "200 test rows repeat training rows" in result["warnings"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": "levle"}, "Effect 'levle' is not in dataset_train. Did you mean 'level'"),
        ({"effect": "x_1"}, "x_1 cannot be both cause and effect"),
        ({"table": TABLE[:40]}, "too few rows"),
        ({"table": TABLE.assign(level=2.0)}, r"effect \(level\) is constant"),
        ({"table": TABLE.assign(level=[f"n{at}" for at in TABLE.index])}, "texts in 'level'"),
        ({"dataset_test": TABLE.drop(columns="x_3")}, "'x_3' is not in dataset_test"),
        ({"experiment_column": "weather"}, "'weather' holds '(wet|dry)'"),
        ({"estimator": "convolutional"}, "needs a cause with two dimensions"),
        ({"effect": "weather", "effect_states": 3}, "tell apart only 2 states"),
        ({"cause": "truth", "cause_states": 3, "estimator": "linear"}, "tell apart only 2 states"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(hawk.InputError, match=message):
        found(**options)
