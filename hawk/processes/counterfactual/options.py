"""Options of `counterfactual`."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hawk.core.errors import InputError
from hawk.core.files import Document, Source
from hawk.core.options import Column, MissingValue, Options
from hawk.data.options import Anomalies, Selection, TimeColumn


class CounterfactualOptions(Options):
    essential = (
        *("model", "dataset_train", "dataset_test", "edges", "links"),
        *("evidence", "intervention", "treatment", "outcome"),
    )

    model: Document | None = Field(
        default=None,
        title="Model",
        description="JSON with each variable's distribution or equation. Without it, a model is "
        "fitted to the training data.",
    )
    dataset_train: list[Source] = Field(
        default=[],
        title="Training data",
        description="A table or NetCDF file to fit the model to.",
    )
    dataset_test: list[Source] = Field(
        default=[],
        title="Test data",
        description="Held-out rows. They score the fit, and are the cases if there is no evidence.",
    )
    edges: list[str] = Field(
        default=[],
        title="Causal graph",
        description="cause:effect for each direct cause, or cause:effect:lag in a time series.",
    )
    links: Document | None = Field(
        default=None,
        title="Graph from pcmci",
        description="The result of pcmci, or its links. edges can add links and direct them.",
    )
    evidence: list[str] = Field(
        default=[],
        title="Evidence",
        description="name=value, for what was seen of one case. By default, each test row is one.",
    )
    intervention: list[str] = Field(
        default=[],
        title="Intervention",
        description="name=value sets a variable; name+=2, name-=2 and name*=0.8 change it. In a "
        "time series, name=usual holds it at its seasonal cycle and trend.",
    )
    treatment: Column | None = Field(
        default=None,
        title="Treatment",
        description="The variable whose average effect on the outcome you want.",
    )
    outcome: Column | None = Field(
        default=None,
        title="Outcome",
        description="The variable to report on. By default, the last one that is affected.",
    )
    treatment_values: list[str] = Field(
        default=[],
        title="Values to compare",
        description="The control value, then the treated one. By default, the two states, or the "
        "effect of one unit between the quartiles.",
    )
    hidden: list[str] = Field(
        default=[],
        title="Hidden variables",
        description="Names in edges that were not measured, such as a common cause.",
    )
    rows: Literal["auto", "samples", "series"] = Field(
        default="auto",
        title="Kind of rows",
        description="Independent samples or time steps. auto goes by the lags and the dates.",
    )
    mechanisms: Literal["auto", "linear", "smooth"] = Field(
        default="auto",
        title="Mechanisms",
        description="The form of the fitted equations. auto chooses each on validation rows.",
    )
    inference: Literal["auto", "guide"] = Field(
        default="auto",
        title="Inference",
        description="guide fits a variational guide even where a closed form exists.",
    )
    draws: int = Field(
        default=20_000,
        ge=100,
        le=200_000,
        title="Draws",
        description="Monte Carlo draws for one case. Test rows share ten times as many.",
    )
    steps: int = Field(
        default=400,
        ge=10,
        le=20_000,
        title="Guide steps",
        description="The steps of Adam that fit a guide.",
    )
    refits: int = Field(
        default=200,
        ge=20,
        le=2000,
        title="Bootstrap refits",
        description="How often a fitted model is fitted again, for the 95% intervals.",
    )
    time_column: TimeColumn = None
    select: Selection = Field(default=[])
    anomalies: Anomalies = "auto"
    missing_value: MissingValue = None

    @model_validator(mode="before")
    @classmethod
    def _take_links_among_edges(cls, values: dict[str, Any]) -> dict[str, Any]:
        edges = list(values.get("edges", []))
        links = [edge for edge in edges if isinstance(edge, dict)]
        if not links or "links" in values:
            return values | {"edges": edges}
        return values | {"links": links, "edges": [e for e in edges if not isinstance(e, dict)]}

    @model_validator(mode="after")
    def _require_one_model(self) -> Self:
        if self.model is not None:
            for name in ("dataset_train", "edges", "links", "hidden", "select"):
                if getattr(self, name):
                    raise InputError(
                        f"A model was given, so none is fitted and {name} has no use. Leave out "
                        "one of the two. Rows to take as cases go in dataset_test.",
                        name,
                    )
        elif not self.dataset_train or not (self.edges or self.links is not None):
            raise InputError(
                "There is no causal model. Give one as JSON in model, or give dataset_train "
                "together with edges or links to fit one.",
                "edges" if self.dataset_train else "model",
            )
        return self

    @model_validator(mode="after")
    def _require_a_question(self) -> Self:
        if not self.intervention and self.treatment is None:
            raise InputError(
                "There is no question to answer. Give an intervention, such as rainfall=80, or a "
                "treatment and an outcome.",
                "intervention",
            )
        if self.treatment is not None and self.outcome is None:
            raise InputError("A treatment needs an outcome to act on. Name one.", "outcome")
        if self.treatment_values and (self.treatment is None or len(self.treatment_values) != 2):
            raise InputError(
                "treatment_values needs a treatment and exactly two values. Give the control "
                "value, then the treated one.",
                "treatment_values",
            )
        return self
