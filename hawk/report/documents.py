"""Strict JSON."""

import json
import math
from dataclasses import fields, is_dataclass
from typing import Any


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with null for NaN and infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if is_dataclass(value):
        items = ((own, getattr(value, own.name)) for own in fields(value))
        value = {own.name: item for own, item in items if not (item is own.default is None)}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def json_bytes(document: Any) -> bytes:
    return json.dumps(plain(document), indent=1, allow_nan=False).encode()
