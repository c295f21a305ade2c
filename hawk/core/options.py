"""The options that every process has, and how any set of options is checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema
from pydantic_core import ErrorDetails

from hawk.core.errors import InputError
from hawk.core.files import Source, is_in_memory
from hawk.core.wording import listed, suggestion

# The name of a variable in the user's data; a form can offer the file's own columns.
Column = Annotated[str, WithJsonSchema({"type": "string", "column": True})]
MissingValue = Annotated[
    float | None,
    Field(
        title="Missing code",
        description="A number that stands for a missing value, beside the usual marks.",
    ),
]


@dataclass(frozen=True)
class Input:
    """One option, as the command line, WPS, the web form and the docs need to know it."""

    name: str
    title: str
    description: str
    kind: Literal["dataset", "document", "string", "integer", "number", "boolean"]
    required: bool
    repeatable: bool
    essential: bool
    names_column: bool
    default: Any
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None

    @property
    def is_file(self) -> bool:
        return self.kind in ("dataset", "document")


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    # Listed first, in this order, and shown unfolded in the web form.
    essential: ClassVar[tuple[str, ...]] = ("dataset_train", "dataset_test")
    # Listed before even those, where clients rely on positions.
    leading: ClassVar[tuple[str, ...]] = ()

    dataset_train: list[Source] = Field(
        min_length=1,
        title="Training data",
        description="A table or NetCDF file. Repeat it for one file per variable or per period.",
    )
    dataset_test: list[Source] = Field(
        default=[],
        title="Test data",
        description="Held-out data with the same variables, used only for scoring.",
    )
    test_fraction: float = Field(
        default=0.25,
        ge=0,
        le=0.9,
        title="Share held out",
        description="With no test data, the share of rows held out for scoring; 0 for none.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=2**32 - 1,
        title="Seed",
        description="The same seed gives the same result.",
    )

    @classmethod
    def inputs(cls) -> tuple[Input, ...]:
        return _inputs(cls)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check typed or textual values. None means 'not given'; one value may stand for a list."""
        repeatable = {item.name for item in cls.inputs() if item.repeatable}
        given = {
            name: [value] if name in repeatable and not _is_sequence(value) else value
            for name, value in values.items()
            if value is not None
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # A mistyped name explains a missing one, so it is told first.
            first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
            raise _explain(first, list(cls.model_fields)) from None


def _is_sequence(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | dict) or is_in_memory(value)
    return hasattr(value, "__iter__") and not is_single


@cache
def _inputs(options: type[Options]) -> tuple[Input, ...]:
    schemas = options.model_json_schema()["properties"]
    inputs = []
    for name in dict.fromkeys([*options.leading, *options.essential, *schemas]):
        outer = {**schemas[name].get("anyOf", [{}])[0], **schemas[name]}
        value = outer.get("items", outer)
        inputs.append(
            Input(
                name=name,
                title=outer["title"],
                description=outer["description"],
                kind=value["type"],
                required=options.model_fields[name].is_required(),
                repeatable="items" in outer,
                essential=name in options.essential,
                names_column=value.get("column", False),
                default=outer.get("default"),
                choices=tuple(value.get("enum", ())),
                minimum=value.get("minimum", value.get("exclusiveMinimum")),
                maximum=value.get("maximum", value.get("exclusiveMaximum")),
            )
        )
    return tuple(inputs)


def _explain(error: ErrorDetails, known: list[str]) -> InputError:
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause
    if not error["loc"]:
        return InputError(f"{cause}")
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        message = (
            f"There is no option '{name}'.{suggestion(name, known)} "
            f"The options are {listed(known, most=40)}."
        )
    elif error["type"] in ("missing", "too_short"):
        message = f"The option {name} is required. Give it a value."
    elif cause:
        message = f"The option {name} cannot be used: {cause}."
    else:
        rule = error["msg"].split(",")[0] if "parsing" in error["type"] else error["msg"]
        rule = rule.removeprefix("Input ").removeprefix("String ").removeprefix("List ")
        message = f"The option {name} {rule}, but is {error['input']!r:.80}."
    return InputError(message, name)
