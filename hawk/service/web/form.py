"""A process's options as the fields of a form, and a filled form as a job's inputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from werkzeug import Request

from hawk.core.declaration import Process
from hawk.core.options import Input
from hawk.service.jobs.draft import MOST_FILES, Draft
from hawk.service.jobs.spec import GivenFile

_BOOLEAN = {"true": "yes", "false": "no"}


@dataclass(frozen=True)
class Field:
    option: Input
    given: Sequence[str]  # what an earlier job had here: values, or the names of files

    @property
    def default(self) -> str:
        value = self.option.default
        if isinstance(value, bool):
            return str(value).lower()
        items = value if isinstance(value, list) else [] if value is None else [value]
        return ", ".join(_number(item) if isinstance(item, float) else str(item) for item in items)

    @property
    def choices(self) -> dict[str, str]:
        """The label of each value in a menu. The empty value stands for the default."""
        option = self.option
        labels = _BOOLEAN if option.kind == "boolean" else {text: text for text in option.choices}
        if option.repeatable or not labels:
            return {}
        return (
            {"": labels.get(self.default, "Choose…" if option.required else "automatic")}
            | {text: label for text, label in labels.items() if text != self.default}
            | {text: labels.get(text, text) for text in self.given if text != self.default}
        )

    @property
    def has_lines(self) -> bool:
        """Whether it takes one value on each line. Whole numbers share a line."""
        return self.option.repeatable and self.option.kind != "integer"

    @property
    def text(self) -> str:
        return ("\n" if self.has_lines else ", ").join(self.given)

    @property
    def rule(self) -> str:
        low, high = self.option.minimum, self.option.maximum
        sentences = []
        if low is not None and high is not None and high < 10**5:  # larger bounds are only guards
            sentences.append(f"From {_number(low)} to {_number(high)}.")
        if self.option.repeatable and not self.option.is_file:
            sentences.append("One on each line." if self.has_lines else "Separate them by commas.")
        return " ".join(sentences)


def _number(value: float) -> str:
    return f"{value:.12g}"


def fields(process: Process, given: Mapping[str, Sequence[str]]) -> list[Field]:
    return [Field(option, given.get(option.name, ())) for option in process.options.inputs()]


def submitted(request: Request, process: Process, draft: Draft) -> dict[str, list[str | GivenFile]]:
    """What was filled in. The queue checks it, as it does for WPS."""
    request.max_form_parts = MOST_FILES + 200
    known = {field.option.name: field for field in fields(process, {})}
    inputs: dict[str, list[str | GivenFile]] = {}
    for name, text in request.form.items(multi=True):
        values = [text]
        if name in known and known[name].option.repeatable:
            values = re.split(r"[\r\n]" if known[name].has_lines else r"[\s,;]", text)
        for value in filter(None, map(str.strip, values)):
            inputs.setdefault(name, []).append(value)
    for name, file in request.files.items(multi=True):
        inputs.setdefault(name, []).append(draft.upload(name, file.stream, file.filename))  # type: ignore[arg-type]
    return inputs
