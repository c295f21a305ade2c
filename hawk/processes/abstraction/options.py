"""Options of `abstraction`."""

from typing import Literal

from pydantic import Field

from hawk.core.files import Document, Source
from hawk.core.options import MissingValue, Options


class AbstractionOptions(Options):
    essential = ("problem", "dataset_train", "dataset_abstract", "dataset_test")

    problem: Document = Field(
        title="Problem",
        description="JSON with the low-level and high-level models, and the map of variables.",
    )
    dataset_train: list[Source] = Field(
        default=[],
        title="Low-level data",
        description="Rows to transport, and to estimate the low-level tables from if need be.",
    )
    dataset_abstract: list[Source] = Field(
        default=[],
        title="High-level data",
        description="Rows to predict from, and to estimate the high-level tables from if need be.",
    )
    dataset_test: list[Source] = Field(
        default=[],
        title="Test data",
        description="Held-out high-level rows, used only for scoring.",
    )
    method: Literal["search", "joint", "independent", "sequential"] = Field(
        default="search",
        title="Method",
        description="search minimises the error itself; the others are the published gradient "
        "learners.",
    )
    ordered: list[str] = Field(
        default=[],
        title="Keep in order",
        description="High-level variables whose map must keep the order of states, or none. By "
        "default, each that stands for one numeric variable and is learned from samples.",
    )
    bins: int = Field(
        default=5,
        ge=2,
        le=50,
        title="Bins",
        description="Equal-width bins for a continuous column, unless the problem gives its own.",
    )
    effort: float = Field(
        default=1.0,
        ge=0.01,
        le=1000,
        title="Search effort",
        description="Multiplies the work that search may do before it settles for its best maps.",
    )
    lasso_penalty: float = Field(
        default=0.0,
        ge=0,
        title="Lasso penalty",
        description="The penalty on the slopes of the regression that scores transport.",
    )
    temperature: float = Field(
        default=0.1,
        ge=0.001,
        le=100,
        title="Temperature",
        description="Gradient learners: lower values keep the relaxed maps nearer to 0 and 1.",
    )
    fit_weight: float = Field(
        default=10.0,
        gt=0,
        le=1e6,
        title="Weight of the fit",
        description="Gradient learners: the factor λ on the diagrams' fit.",
    )
    surjectivity_penalty: float = Field(
        default=1.0,
        ge=0,
        le=1e6,
        title="Surjectivity penalty",
        description="Gradient learners: the factor on the penalty for unused states; 0 drops it.",
    )
    learning_rate: float = Field(
        default=0.01,
        gt=0,
        le=10,
        title="Learning rate",
        description="Gradient learners: Adam's step size.",
    )
    steps: int = Field(
        default=500,
        ge=1,
        le=100_000,
        title="Steps",
        description="Gradient learners: the steps of each optimisation.",
    )
    ensemble: int = Field(
        default=10,
        ge=1,
        le=1000,
        title="Ensemble size",
        description="Gradient learners: random starts, of which the best is kept.",
    )
    missing_value: MissingValue = None
