"""Models given as JSON, against answers that are known exactly."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx
from scipy import stats

import hawk
from hawk.examples import femur, runoff

NORMAL = {"distribution": "normal"}


def ask(variables, **options):
    return hawk.counterfactual(model={"variables": variables}, **options).to_dict()


def of_femur(evidence, **options):
    options.setdefault("intervention", femur.INTERVENTION)
    return hawk.counterfactual(model=femur.MODEL, evidence=evidence, **options)


def assert_near(found, mean, sd, draws=20_000):
    """Within four Monte Carlo errors."""
    assert (found["mean"], found["sd"]) == approx((mean, sd), abs=4 * sd / draws**0.5)


@pytest.mark.parametrize("evidence", femur.EXACT)
def test_the_three_femur_answers(evidence):
    result, (male, mean, sd) = of_femur(evidence).to_dict(), femur.EXACT[evidence]
    assert result["factual"]["sex"]["probabilities"]["male"] == approx(male, abs=1e-4)
    assert_near(result["counterfactual"]["height"], mean, sd)
    assert_near(result["interventional"]["height"], 165.395, 7.677097)


def test_the_answer_is_two_points_and_the_files_hold_them(tmp_path):
    result = of_femur(["femur=44", "height=165"])
    assert result.to_dict()["diagnostics"]["log_evidence"] == approx(-5.525800, abs=1e-6)
    with xr.open_dataset(result.save(tmp_path, ["samples"])["samples"]) as samples:
        assert np.unique(samples.counterfactual_height.round(6)).tolist() == [169.42, 169.94]
        assert np.unique(samples.noise_femur.round(6)).tolist() == [0.130435, 1.98]
        assert samples.counterfactual_height.units == "cm"


def test_the_guide_agrees_with_the_closed_form():
    male, mean, sd = femur.EXACT[("height=165",)]
    result = of_femur("height=165", inference="guide")
    found = result.to_dict()
    assert found["diagnostics"]["method"] == "guide"
    assert found["diagnostics"]["log_evidence"] == approx(-3.666912, abs=0.01)
    assert found["factual"]["sex"]["mean"] == approx(male, abs=0.01)
    assert_near(found["counterfactual"]["height"], mean, sd, 10_000)
    assert len(result.get("loss").axes[0].lines[0].get_ydata()) == 400


def test_a_nonlinear_model_against_quadrature_and_again_with_the_same_seed():
    first, again = (
        ask(runoff.MODEL["variables"], evidence="runoff=15", intervention="rain=40") for _ in "12"
    )
    mean, sd, log_evidence = runoff.by_quadrature(15, 40)
    assert_near(first["counterfactual"]["runoff"], mean, sd, 10_000)
    assert first["diagnostics"]["log_evidence"] == approx(log_evidence, abs=0.02)
    assert first == again


def test_both_modes_are_found_in_their_true_shares():
    variables = {"x": NORMAL | {"mean": 0.3, "sd": 1}, "y": NORMAL | {"mean": "x^2", "sd": 0.01}}
    result = ask(variables | {"z": {"equation": "x > 0"}}, evidence="y=4", intervention="y=0")
    assert result["factual"]["z"]["mean"] == approx(1 / (1 + np.exp(-1.2)), abs=0.015)


def test_evidence_that_a_threshold_was_passed():
    variables = {"heat": NORMAL, "wave": {"equation": "heat > 3"}}
    result = ask(variables, evidence="wave=1", intervention="heat-=0.2", draws=5000)
    still = stats.norm.sf(3.2) / stats.norm.sf(3)
    assert result["counterfactual"]["wave"]["mean"] == approx(still, abs=0.03)


def test_no_guide_no_jax():
    script = (
        "import sys, hawk; from hawk.examples.femur import *\n"
        "for source in ({'model': MODEL}, {'dataset_train': people(500), 'edges': EDGES}):\n"
        "    hawk.counterfactual(evidence='height=165', intervention='femur=46', **source)\n"
        "sys.exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_noises_may_be_written_as_variables():
    variables = {
        "s": {"distribution": "bernoulli", "p": 0.5},
        "u": NORMAL,
        "v": NORMAL,
        "f": {"equation": "where(s, 43.7 + 2.3*u, 40.238 + 1.9*u)"},
        "h": {"equation": "s * (61.41 + 2.21*f + 7.62*v) + (1 - s) * (54.1 + 2.47*f + 7*v)"},
    }
    for evidence, key in (
        (["f=44", "h=165"], ("femur=44", "height=165")),
        ("h=165", ("height=165",)),
    ):
        result = ask(variables, evidence=evidence, intervention="f=46")
        assert_near(result["counterfactual"]["h"], *femur.EXACT[key][1:])


MIXED = {
    "heat": {"distribution": "laplace", "location": 20, "scale": 3},
    "sky": {
        "distribution": "categorical",
        "states": ["clear", "cloud", "storm"],
        "probabilities": ["0.8 * sigmoid(heat - 20)", "0.8 * sigmoid(20 - heat)", 0.2],
    },
    "wet": {"distribution": "bernoulli", "p": "0.1 if sky == 'clear' else 0.7"},
    "flow": {"distribution": "lognormal", "log_mean": "wet - heat / 20", "log_sd": "0.2 + wet"},
}


def test_setting_a_variable_to_its_observed_value_reproduces_the_evidence():
    evidence = ["heat=21", "sky=cloud", "wet=0", "flow=0.4"]
    for seen in (evidence, [evidence[0], evidence[3]]):
        result = ask(MIXED, evidence=seen, intervention="heat=21")
        assert result["counterfactual"]["flow"]["mean"] == approx(0.4, abs=1e-12)
        assert result["counterfactual"]["flow"]["sd"] < 1e-12
        for name in ("sky", "wet"):
            assert result["counterfactual"][name] == result["factual"][name]


def test_counterfactuals_of_unordered_states_average_to_the_intervention():
    sky = ask(MIXED, evidence="heat=21", intervention="heat=19")["counterfactual"]["sky"]
    clear = 0.8 / (1 + np.e)
    assert list(sky["probabilities"].values()) == approx([clear, 0.8 - clear, 0.2], abs=0.012)
    assert sky["mean"] is None


def test_a_binary_outcome_keeps_its_threshold():
    result = ask(MIXED, evidence=["heat=21", "sky=storm", "wet=true"], intervention="sky=clear")
    assert result["counterfactual"]["wet"]["mean"] == approx(1 / 7, abs=0.01)
    assert "threshold mechanism for wet" in result["data"]["notes"][-1]


@pytest.mark.parametrize(
    ("entry", "law"),
    [
        ({"distribution": "uniform", "low": 1, "high": 4}, stats.uniform(1, 3)),
        ({"distribution": "exponential", "mean": 2}, stats.expon(0, 2)),
        ({"distribution": "lognormal", "log_mean": 0, "log_sd": 0.5}, stats.lognorm(0.5)),
        ({"distribution": "laplace", "location": 1, "scale": 2}, stats.laplace(1, 2)),
        ({"distribution": "logistic", "location": 1, "scale": 2}, stats.logistic(1, 2)),
        ({"distribution": "gumbel", "location": 1, "scale": 2}, stats.gumbel_r(1, 2)),
    ],
)
def test_each_distribution_against_scipy(entry, law):
    result = ask({"x": NORMAL, "y": entry}, evidence="y=2.5", intervention="x=0")
    assert result["diagnostics"]["log_evidence"] == approx(law.logpdf(2.5))
    for share, value in result["interventional"]["y"]["quantiles"].items():
        assert law.cdf(value) == approx(float(share), abs=0.012)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2 + 2**-1 * `a b`", -2.5),
        ("max(1, `a b`) − abs(-1e1) / sqrt(4)", -2),
        ("(`a b` > 2 and not `a b` >= 4) + (0 or 0 or 5)", 2),
        ("log(exp(`A B`))\n + 007", 10),
    ],
)
def test_the_language(text, value):
    result = ask({"a b": NORMAL, "y": {"equation": text}}, intervention="a b=3", draws=100)
    assert result["counterfactual"]["y"]["mean"] == approx(value)


def test_each_test_row_is_a_case_whatever_it_lacks():
    rows = pd.DataFrame(
        {
            "sex": ["male", None, None, None],
            "femur": [44, 44, 44, None],
            "height": [165, 165, None, 165],
        }
    )
    cases = of_femur([], dataset_test=rows).get("cases")
    exact = [169.42, *(mean for _, mean, _ in femur.EXACT.values())]
    assert cases.counterfactual.tolist() == approx(exact, abs=0.2)


def test_the_average_effect_of_a_given_model():
    effect = ask(femur.MODEL["variables"], treatment="femur", outcome="height")["effect"]
    assert effect["per_unit"]
    assert effect["estimate"] == approx(2.34, abs=0.002)
    assert 0 < effect["high"] - effect["low"] < 0.002
