"""What a method hands back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class DataRecord:
    """What was used, and what was done to it: the `data` key of a result."""

    variables: list[str]
    rows_train: int
    rows_test: int
    units: dict[str, str] = field(default_factory=dict)
    set_aside: list[dict[str, str]] = field(default_factory=list)  # {name, reason}
    removed: list[str] = field(default_factory=list)  # such as "seasonal cycle"
    notes: list[str] = field(default_factory=list)  # whole sentences

    def put_aside(self, reasons: dict[str, str]) -> None:
        """Each reason is a whole sentence, under the name of its variable."""
        self.set_aside += [{"name": name, "reason": why} for name, why in reasons.items()]


@dataclass(frozen=True)
class Finding[Answer, Details]:
    summary: str  # the answer in plain words
    # A frozen class whose fields are the process's own keys in `result.json`, and give its schema.
    # A field whose default is None is left out while it is None.
    answer: Answer
    data: DataRecord
    details: Details  # whatever else its figures and files are made from
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by output identifier
    warnings: list[str] = field(default_factory=list)
    resolved: dict[str, Any] = field(default_factory=dict)  # options that the method settled
    empty: list[str] = field(default_factory=list)  # figures that the report is to leave out
