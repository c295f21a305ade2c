"""Simulated families, each with one of the things that make real records hard."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.systems import System

_SPIN_UP = 200
_DRIVEN = [("x", "target")]
_DRIVEN_AND_DRIVING = [("x", "target"), ("target", "effect")]


class _Draw:
    """Random series of one length."""

    def __init__(self, random, rows):
        self.random, self.steps = random, rows + _SPIN_UP
        self.between = random.uniform

    def white(self):
        return self.random.standard_normal(self.steps)

    def red(self, low=0.2, high=0.7, forcing=0.0):
        """An AR(1) series of unit variance, whose memory lies between the two bounds."""
        return _scaled(_store(forcing + self.white(), self.between(low, high)))

    def rain(self):
        return np.round(self.random.gamma(0.7, 9, self.steps) * (self.red(0.2, 0.4) > 0.3), 1)

    def chain(self, lag=1, effect_lag=1):
        x = self.red()
        target = self.red(forcing=self.between(0.4, 0.7) * np.roll(x, lag))
        return {"x": x, "target": target, "effect": self.red(forcing=np.roll(target, effect_lag))}


def _store(inflow, memory):
    return lfilter([1], [1, -memory], inflow)


def _scaled(values):
    return (values - values.mean()) / values.std()


def _runoff(draw):
    rain = draw.rain()
    runoff = (rain + draw.between(0.3, 1.5) * np.roll(rain, 1)) * np.exp(0.5 * draw.red(0.8, 0.95))
    flow = _store(runoff, draw.between(0.5, 0.8)) + 0.03 * _store(rain, 0.97)
    return rain, flow * np.exp(0.1 * draw.white())


def _multiplicative(draw):
    return dict(zip(("x", "target"), _runoff(draw), strict=True)), _DRIVEN


def _multiplicative_effect(draw):
    return dict(zip(("target", "effect"), _runoff(draw), strict=True)), [("target", "effect")]


def _hidden_mode(draw):
    mode, x = draw.red(0.85, 0.97), draw.red()
    early = draw.red(0, 0.4, draw.between(0.8, 1.5) * mode)
    delayed = draw.between(0.6, 1.2) * np.roll(mode, draw.random.integers(1, 4))
    target = draw.red(0, 0.4, delayed + 0.5 * np.roll(x, 1))
    return {"x": x, "early": early, "target": target}, _DRIVEN


def _noisy_gauge(draw):
    x = draw.red()
    state = draw.red(0.7, 0.9, 0.6 * np.roll(x, 1))
    effect = draw.red(0.1, 0.5, draw.between(1.5, 3) * np.roll(state, draw.random.integers(2)))
    target = state + draw.between(0.5, 1) * draw.white()
    return {"x": x, "target": target, "effect": effect}, _DRIVEN_AND_DRIVING


def _definition(draw):
    columns = draw.chain()
    spread = 1 + 0.3 * draw.red()
    low, high = (columns["target"] + side * spread + 0.07 * draw.white() for side in (-1, 1))
    return columns | {"low": low, "high": high}, _DRIVEN_AND_DRIVING


def _shared(shape):
    def build(draw):
        x, forced = draw.red(), shape(draw, np.linspace(0, 1, draw.steps - _SPIN_UP))
        columns = {"x": x, "target": draw.red(0, 0.4, 0.7 * np.roll(x, 1))}
        columns |= {f"other{number}": draw.red(0, 0.4) for number in range(4)}
        forced = np.r_[np.zeros(_SPIN_UP), forced]
        return {
            name: own + draw.between(0.6, 1.4) * forced for name, own in columns.items()
        }, _DRIVEN

    return build


def _long_lag(draw):
    x = draw.red(0, 0.5)
    delayed = draw.between(0.3, 0.5) * np.roll(x, draw.random.integers(6, 11))
    return {"x": x, "target": draw.red(forcing=delayed)}, _DRIVEN


def _slow_store(draw):
    rain, days = draw.rain(), int(draw.random.integers(30, 61))
    filled = lfilter(np.hanning(days + 2), [1], rain)
    return {"x": rain, "target": draw.red(0.3, 0.6, 0.4 * _scaled(filled))}, _DRIVEN


def _seasonal_sign(draw):
    x, season = draw.red(), np.cos(2 * np.pi * (np.arange(draw.steps) / 12 + draw.between(0, 1)))
    return {"x": x, "target": draw.red(forcing=0.5 * season * np.roll(x, 1))}, _DRIVEN


def _few_years(draw):
    x = draw.red(0, 0.3)
    target = 0.65 * np.roll(x, draw.random.integers(2)) + 0.76 * draw.white()
    return {"x": x, "target": target}, _DRIVEN


def _sparse(draw):
    rain = draw.rain()
    head = _scaled(_store(rain, draw.between(0.95, 0.99))) + 0.6 * draw.red(0.97, 0.99)
    is_read = np.isin(np.arange(draw.steps), np.cumsum(draw.random.integers(12, 18, draw.steps)))
    return {"x": rain, "target": np.where(is_read, head + 0.1 * draw.white(), np.nan)}, _DRIVEN


def _yes_or_no(draw):
    columns = draw.chain()
    happens = 1.0 * (columns["target"] > draw.between(0.5, 1.6))
    return {"x": columns["x"], "target": happens}, _DRIVEN


def _monthly_means(draw):
    daily, months = _Draw(draw.random, 30 * draw.steps), draw.steps
    x = daily.red(0.85, 0.95)
    target = daily.red(0.8, 0.93, 0.2 * np.roll(x, 2))
    columns = {"x": x, "target": target, "effect": daily.red(0.8, 0.93, 0.2 * np.roll(target, 2))}
    means = {name: own[_SPIN_UP:].reshape(months, 30).mean(axis=1) for name, own in columns.items()}
    return means, _DRIVEN_AND_DRIVING


def _running_means(draw):
    columns, width = draw.chain() | {"other": draw.red()}, draw.random.choice([3, 5, 12])
    means = {name: lfilter(np.ones(width) / width, [1], own) for name, own in columns.items()}
    return {name: own.round(3) for name, own in means.items()}, _DRIVEN_AND_DRIVING


FLAWS = {  # the maker, the time step and the number of rows
    "multiplicative noise, from rain": (_multiplicative, "D", 1100),
    "multiplicative noise, to flow": (_multiplicative_effect, "D", 1100),
    "slow hidden mode": (_hidden_mode, "MS", 700),
    "noisy gauge": (_noisy_gauge, "MS", 700),
    "definitions": (_definition, "MS", 600),
    "curved trend": (_shared(lambda draw, t: 9 * t ** draw.between(3, 6)), "YS", 200),
    "jump in all instruments": (
        _shared(lambda draw, t: 3 * (t > draw.between(0.2, 0.7))),
        "MS",
        500,
    ),
    "lag of 6 to 10 months": (_long_lag, "MS", 600),
    "store that fills for weeks": (_slow_store, "D", 2000),
    "sign changes with the season": (_seasonal_sign, "MS", 600),
    "45 years": (_few_years, "YS", 45),
    "target read fortnightly": (_sparse, "D", 4000),
    "yes or no": (_yes_or_no, "MS", 700),
    "monthly means of fast links": (_monthly_means, "MS", 600),
    "running means": (_running_means, "MS", 700),
}


def flawed(family, seed):
    """One system of a family, with unrelated series to make up six candidates."""
    build, step, rows = FLAWS[family]
    draw = _Draw(np.random.default_rng([seed, list(FLAWS).index(family)]), rows)
    columns, links = build(draw)
    columns |= {f"noise{number}": draw.red() for number in range(7 - len(columns))}
    table = pd.DataFrame(columns)[_SPIN_UP:]
    table.index = pd.date_range("1900", periods=rows, freq=step, name="date")
    return System(f"{family} {seed}", table, links, ("target",))
