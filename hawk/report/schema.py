"""The JSON schema of a process's `result.json`, from the classes that it is written from."""

from dataclasses import dataclass, make_dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from hawk.core.declaration import Process
from hawk.core.finding import DataRecord


@dataclass(frozen=True, kw_only=True)
class CommonKeys:
    """What every result holds beside its process's own answer."""

    format_version: int
    process: str
    summary: str
    warnings: list[str]
    data: DataRecord
    options: dict[str, Any]
    provenance: dict[str, Any]


class _NullForNan(GenerateJsonSchema):
    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return {"type": ["number", "null"]}


def result_schema(process: Process) -> dict[str, Any]:
    answer = resolve_name(f"hawk.processes.{process.identifier}.result:{process.answer_name}")
    whole = make_dataclass(process.identifier, [], bases=(answer, CommonKeys), frozen=True)
    schema = TypeAdapter(whole).json_schema(schema_generator=_NullForNan)
    return {"$schema": _NullForNan.schema_dialect, **schema, "description": answer.__doc__}
