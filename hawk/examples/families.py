"""Families of time series with known drivers, each hard in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter

FEATURES = 8
_SPIN_UP = 100
type Shape = Callable[[np.ndarray], np.ndarray]


@dataclass
class Case:
    table: pd.DataFrame  # monthly, with the columns x0 … x7 and target
    drivers: dict[str, list[int]]  # with their lags


@dataclass
class _System:
    """Features that drive each other a little, and a target that is built up cause by cause."""

    random: np.random.Generator
    steps: int
    memory: tuple[float, float] = (0.1, 0.7)
    heavy_tails: bool = False
    features: list[np.ndarray] = field(default_factory=list)
    drivers: dict[int, list[int]] = field(default_factory=dict)
    forcing: np.ndarray | float = 0.0

    def __post_init__(self) -> None:
        for number in range(FEATURES):
            upstream = 0.0
            if number and self.random.random() < 0.4:
                upstream = 0.4 * _earlier(self.features[self.random.integers(number)], self.lag(0))
            self.features.append(self.series(upstream))
        self.random.shuffle(self.features)

    def lag(self, least: int = 1) -> int:
        return int(self.random.integers(least, 3))

    def series(self, forcing: np.ndarray | float = 0.0) -> np.ndarray:
        noise = self.random.standard_normal(self.steps)
        if self.heavy_tails:
            noise = self.random.standard_t(2.5, self.steps) / 1.5
        return _scaled(lfilter([1], [1, -self.random.uniform(*self.memory)], forcing + noise))

    def cause(self, feature: int, least_lag: int = 0) -> np.ndarray:
        lag = self.lag(least_lag)
        self.drivers[feature] = [lag]
        return _earlier(self.features[feature], lag)

    def add(self, effect: np.ndarray) -> None:
        size = self.random.uniform(0.2, 0.5) * self.random.choice([-1, 1])
        self.forcing = self.forcing + size * _scaled(effect)

    def driven(self, shape: Shape = lambda values: values, count: int = 3) -> np.ndarray:
        for feature in range(count):
            self.add(shape(self.cause(feature)))
        return self.series(self.forcing)

    def with_seasons(self, target: np.ndarray) -> np.ndarray:
        def seasonal(values: np.ndarray) -> np.ndarray:
            angle = 2 * np.pi * (np.arange(self.steps) / 12 + self.random.random())
            cycle = self.random.uniform(1, 3) * _scaled(np.exp(1.5 * np.cos(angle)))
            return values + cycle + self.random.normal(0, 2) * np.linspace(0, 1, self.steps)

        self.features = [seasonal(values) for values in self.features]
        return seasonal(target)


def _earlier(values: np.ndarray, lag: int) -> np.ndarray:
    return np.roll(values, lag)  # what wraps around falls in the spin-up


def _scaled(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _interacting(system: _System) -> np.ndarray:
    system.add(system.cause(0, 1) * system.cause(1, 1))
    system.add(system.cause(2))
    return system.series(system.forcing)


def _mixed_units(system: _System) -> np.ndarray:
    target = system.driven()
    scales = 10.0 ** system.random.integers(-6, 6, FEATURES)
    system.features = [(x + 50) * scale for x, scale in zip(system.features, scales, strict=True)]
    return 1e-5 * target


def _rain(system: _System) -> np.ndarray:
    for feature in (0, 1, 4, 5):
        system.features[feature] = np.round(
            4 * np.maximum(system.features[feature] - 0.4, 0) ** 1.5
        )
    return np.round(system.driven(), 1)


def _proxies(system: _System) -> np.ndarray:
    target = system.driven()
    for feature in range(3):
        blur = system.random.uniform(0.5, 1) * system.random.standard_normal(system.steps)
        system.features[-1 - feature] = system.features[feature] + blur
    return target


def _effects(lag: int) -> Callable[[_System], np.ndarray]:
    def build(system: _System) -> np.ndarray:
        target = system.driven(count=2)
        for feature in (-1, -2):
            system.features[feature] = system.series(0.7 * _earlier(target, lag))
        return target

    return build


def _gaps(system: _System) -> np.ndarray:
    target = system.driven()
    for values in [*system.features, target]:
        values[system.random.random(system.steps) < 0.04] = np.nan
        start = system.random.integers(system.steps)
        values[start : start + system.steps // 25] = np.nan
    return target


_STRONG = {"memory": (0.85, 0.97)}
_FAMILIES: dict[str, tuple[Callable[[_System], np.ndarray], dict]] = {
    "linear": (_System.driven, {}),
    "U-shaped": (lambda system: system.driven(lambda x: np.abs(x) ** 1.6), {}),
    "threshold": (lambda system: system.driven(lambda x: 1.0 * (x > 0.9)), {}),
    "saturating": (lambda system: system.driven(lambda x: np.tanh(2.5 * x)), {}),
    "interacting": (_interacting, {}),
    "strong autocorrelation": (_System.driven, _STRONG),
    "seasonal cycle and trend": (lambda system: system.with_seasons(system.driven()), {}),
    "mixed units": (_mixed_units, {}),
    "rounded, zero-inflated rain": (_rain, {}),
    "heavy tails": (_System.driven, {"heavy_tails": True}),
    "proxies": (_proxies, {}),
    "same-step effects": (_effects(0), {}),
    "lagged effects": (_effects(1), {}),
    "gaps": (_gaps, {}),
    "no driver": (_System.series, {}),
    "no driver, strong autocorrelation": (_System.series, _STRONG),
    "no driver, shared seasons": (lambda system: system.with_seasons(system.series()), {}),
}
FAMILIES = tuple(_FAMILIES)


def case(family: str, seed: int, rows: int | None = None) -> Case:
    """One system of a family, of 500 to 2,000 rows unless told otherwise."""
    random = np.random.default_rng([seed, FAMILIES.index(family)])
    rows = rows or round(500 * 4 ** random.random())
    build, settings = _FAMILIES[family]
    system = _System(random, rows + _SPIN_UP, **settings)
    target = build(system)
    names = [f"x{number}" for number in random.permutation(FEATURES)]
    columns = dict(sorted(zip(names, system.features, strict=True))) | {"target": target}
    table = pd.DataFrame(columns)[_SPIN_UP:]
    table.index = pd.date_range("1850-01-01", periods=rows, freq="MS", name="date")
    return Case(table, {names[feature]: lags for feature, lags in system.drivers.items()})
