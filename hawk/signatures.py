"""The processes as Python functions are made at run time, so tools need them written out.

`make stubs` writes `hawk/__init__.pyi` from the options' declarations.
"""

from textwrap import fill

from hawk import catalogue
from hawk.core.declaration import Process
from hawk.core.options import Input
from hawk.service.cluster.address import SCHEDULER_HELP

_TYPES = {
    "dataset": "Dataset",
    "document": "Document",
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
}
_STUB_HEAD = """# Written by `make stubs` from the options' declarations. Do not edit.

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

import pandas as pd
import xarray as xr

from hawk.core.errors import InputError as InputError
{imports}
from hawk.result import Result as Result

__version__: str

type Dataset = str | PathLike[str] | pd.DataFrame | pd.Series | xr.Dataset | xr.DataArray
type Document = str | PathLike[str] | dict[str, Any] | list[Any]
"""


def annotation(item: Input) -> str:
    one = f"Literal[{', '.join(map(repr, item.choices))}]" if item.choices else _TYPES[item.kind]
    if item.repeatable:
        return f"Sequence[{one}] | {one}"
    return f"{one} | None" if item.default is None and not item.required else one


def signature(process: Process) -> str:
    parameters = "".join(
        f"    {item.name}: {annotation(item)}{'' if item.required else f' = {item.default!r}'},\n"
        for item in process.options.inputs()
    )
    return (
        f"def {process.identifier}(\n    *,\n{parameters}    scheduler: str | None = None,\n"
        f") -> Result[{process.answer_name}]:"
    )


def docstring(process: Process) -> str:
    def entry(heading: str, text: str) -> str:
        return f"{heading}\n{fill(text, 88, initial_indent='    ', subsequent_indent='    ')}"

    name, inputs = process.identifier, process.options.inputs()
    module, example = process.example.split(":")
    outputs = ", ".join(output.identifier for output in process.outputs)
    returned = f"Has `summary`, `answer` and `to_dict()`. `get` and `save` give: {outputs}."
    return "\n".join(
        [
            *(process.question, "", fill(process.abstract, 88), "", "Parameters", "----------"),
            *(entry(f"{item.name} : {annotation(item)}", item.description) for item in inputs),
            entry("scheduler : str | None", SCHEDULER_HELP),
            *("", "Returns", "-------", entry(f"Result[{process.answer_name}]", returned)),
            *("", "Examples", "--------", ">>> import hawk", ">>> from pathlib import Path"),
            f">>> from {module} import {example}",
            f">>> result = hawk.{name}(**{example}(Path()))  # writes example files here",
        ]
    )


def stub() -> str:
    processes = sorted(catalogue.processes(), key=lambda process: process.identifier)
    imports = "\n".join(
        f"from hawk.processes.{process.identifier}.result import {process.answer_name}"
        for process in processes
    )
    functions = (f'{signature(one)}\n    """{one.question}"""\n' for one in processes)
    return "\n".join([_STUB_HEAD.format(imports=imports), *functions])


if __name__ == "__main__":
    print(stub())
