# Written by `make stubs` from the options' declarations. Do not edit.

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

import pandas as pd
import xarray as xr

from hawk.core.errors import InputError as InputError
from hawk.processes.abstraction.result import AbstractionAnswer
from hawk.processes.causal.result import CausalAnswer
from hawk.processes.causal_map.result import CausalMapAnswer
from hawk.processes.cfl.result import CflAnswer
from hawk.processes.counterfactual.result import CounterfactualAnswer
from hawk.processes.pcmci.result import PcmciAnswer
from hawk.processes.replin.result import ReplinAnswer
from hawk.processes.tefs.result import TefsAnswer
from hawk.processes.tefs_wrapper.result import TefsWrapperAnswer
from hawk.result import Result as Result

__version__: str

type Dataset = str | PathLike[str] | pd.DataFrame | pd.Series | xr.Dataset | xr.DataArray
type Document = str | PathLike[str] | dict[str, Any] | list[Any]

def abstraction(
    *,
    problem: Document,
    dataset_train: Sequence[Dataset] | Dataset = [],
    dataset_abstract: Sequence[Dataset] | Dataset = [],
    dataset_test: Sequence[Dataset] | Dataset = [],
    test_fraction: float = 0.25,
    seed: int = 0,
    method: Literal["search", "joint", "independent", "sequential"] = "search",
    ordered: Sequence[str] | str = [],
    bins: int = 5,
    effort: float = 1.0,
    lasso_penalty: float = 0.0,
    temperature: float = 0.1,
    fit_weight: float = 10.0,
    surjectivity_penalty: float = 1.0,
    learning_rate: float = 0.01,
    steps: int = 500,
    ensemble: int = 10,
    missing_value: float | None = None,
    scheduler: str | None = None,
) -> Result[AbstractionAnswer]:
    """How does my detailed causal model relate to a coarse one?"""

def causal(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    target_column_name: str = "target",
    pcmci_test_choice: Literal["ParCorr", "RobustParCorr", "CMIknn"] = "ParCorr",
    pcmci_max_lag: int = 1,
    tefs_direction: Literal["forward", "backward", "both"] = "both",
    tefs_use_contemporary_features: bool = True,
    tefs_max_lag_features: str = "1",
    tefs_max_lag_target: int = 1,
    max_lag: int | None = None,
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    alpha: float = 0.01,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    months: Sequence[int] | int = [],
    missing_value: float | None = None,
    engine: Literal["fast", "reference"] = "fast",
    forbid: Sequence[str] | str = [],
    exogenous: Sequence[str] | str = [],
    min_lag: int = 0,
    neighbors: int = 10,
    surrogates: int | None = None,
    scheduler: str | None = None,
) -> Result[CausalAnswer]:
    """What drives my variable?"""

def causal_map(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    target_column_name: str = "target",
    max_lag: int = 3,
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    alpha: float = 0.01,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    months: Sequence[int] | int = [],
    missing_value: float | None = None,
    engine: Literal["fast", "reference"] = "fast",
    forbid: Sequence[str] | str = [],
    exogenous: Sequence[str] | str = [],
    min_lag: int = 0,
    test: Literal["ParCorr", "RobustParCorr", "CMIknn"] = "ParCorr",
    surrogates: int | None = None,
    scheduler: str | None = None,
) -> Result[CausalMapAnswer]:
    """Where does each driver act on my field?"""

def cfl(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    cause: Sequence[str] | str,
    effect: Sequence[str] | str,
    test_fraction: float = 0.25,
    seed: int = 0,
    cause_states: int | None = None,
    effect_states: int | None = None,
    lag: int = 0,
    experiment_column: str | None = None,
    estimator: Literal["auto", "linear", "perceptron", "trees", "convolutional"] = "auto",
    anomalies: Literal["auto", "none"] = "auto",
    missing_value: float | None = None,
    scheduler: str | None = None,
) -> Result[CflAnswer]:
    """Which few large-scale states of one field matter for another?"""

def counterfactual(
    *,
    model: Document | None = None,
    dataset_train: Sequence[Dataset] | Dataset = [],
    dataset_test: Sequence[Dataset] | Dataset = [],
    edges: Sequence[str] | str = [],
    links: Document | None = None,
    evidence: Sequence[str] | str = [],
    intervention: Sequence[str] | str = [],
    treatment: str | None = None,
    outcome: str | None = None,
    test_fraction: float = 0.25,
    seed: int = 0,
    treatment_values: Sequence[str] | str = [],
    hidden: Sequence[str] | str = [],
    rows: Literal["auto", "samples", "series"] = "auto",
    mechanisms: Literal["auto", "linear", "smooth"] = "auto",
    inference: Literal["auto", "guide"] = "auto",
    draws: int = 20000,
    steps: int = 400,
    refits: int = 200,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    missing_value: float | None = None,
    scheduler: str | None = None,
) -> Result[CounterfactualAnswer]:
    """What would this very case have been, had X been different?"""

def pcmci(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    target_column_name: str = "target",
    max_lag: int = 3,
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    alpha: float = 0.01,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    months: Sequence[int] | int = [],
    missing_value: float | None = None,
    engine: Literal["fast", "reference"] = "fast",
    forbid: Sequence[str] | str = [],
    exogenous: Sequence[str] | str = [],
    min_lag: int = 0,
    test: Literal["ParCorr", "RobustParCorr", "CMIknn"] = "ParCorr",
    surrogates: int | None = None,
    scheduler: str | None = None,
) -> Result[PcmciAnswer]:
    """How do all my variables drive one another?"""

def replin(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    labels: Sequence[str] | str,
    edges: Sequence[str] | str,
    intervention_column: str = "intervened",
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    steps: int = 3000,
    dependence_weight: float = 3,
    missing_value: float | None = None,
    scheduler: str | None = None,
) -> Result[ReplinAnswer]:
    """Can a prediction keep working when one of the variables is set from outside?"""

def tefs(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    target_column_name: str = "target",
    max_lag_features: int = 1,
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    alpha: float = 0.01,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    months: Sequence[int] | int = [],
    missing_value: float | None = None,
    engine: Literal["fast", "reference"] = "fast",
    forbid: Sequence[str] | str = [],
    exogenous: Sequence[str] | str = [],
    min_lag: int = 0,
    max_lag_target: int = 1,
    contemporaneous: bool = True,
    direction: Literal["forward", "backward", "both"] = "both",
    neighbors: int = 10,
    threshold: float | None = None,
    surrogates: int | None = None,
    scheduler: str | None = None,
) -> Result[TefsAnswer]:
    """Which variables carry information about my target?"""

def tefs_wrapper(
    *,
    dataset_train: Sequence[Dataset] | Dataset,
    dataset_test: Sequence[Dataset] | Dataset = [],
    target_column_name: str = "target",
    max_lag_features: int = 1,
    test_fraction: float = 0.25,
    seed: int = 0,
    features: Sequence[str] | str = [],
    alpha: float = 0.01,
    time_column: str | None = None,
    select: Sequence[str] | str = [],
    anomalies: Literal["auto", "none"] = "auto",
    months: Sequence[int] | int = [],
    missing_value: float | None = None,
    engine: Literal["fast", "reference"] = "fast",
    forbid: Sequence[str] | str = [],
    exogenous: Sequence[str] | str = [],
    min_lag: int = 0,
    max_lag_target: int = 1,
    contemporaneous: bool = True,
    direction: Literal["forward", "backward", "both"] = "both",
    neighbors: int = 10,
    threshold: float | None = None,
    surrogates: int | None = None,
    scheduler: str | None = None,
) -> Result[TefsWrapperAnswer]:
    """How many variables do I need to predict my target?"""
