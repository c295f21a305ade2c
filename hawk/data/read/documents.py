"""JSON documents: a problem, a model or a graph."""

import json
from collections import Counter
from typing import Any

from hawk.core.errors import InputError
from hawk.core.files import Document, File
from hawk.data.read import content


def read_json(document: Document) -> Any:
    if not isinstance(document, File):
        return document
    data = content.unpacked(document)
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        if not data.lstrip().startswith((b"{", b"[")):
            content.refuse_typed_path(data, document.label)
        raise InputError(f"{document.label} is not valid JSON: {error}. Correct it.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two entries with one name, `json` would silently drop the first."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"'{name:.60}' is given twice in one object")
    return dict(pairs)
