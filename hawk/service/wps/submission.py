"""An Execute request as a job."""

import re
from typing import Any
from urllib.parse import quote, urlsplit

from pywps.exceptions import MissingParameterValue

from hawk import catalogue
from hawk.core.declaration import Process
from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.service.jobs.draft import Draft
from hawk.service.jobs.queue import Queue
from hawk.service.jobs.spec import GivenFile
from hawk.service.jobs.table import Job
from hawk.service.wps.body import Decoder
from hawk.service.wps.descriptions import output_types
from hawk.service.wps.documents import inline
from hawk.service.wps.request import HawkRequest, not_plain_get

_NOT_GET = {"header", "body", "bodyreference"}
_MOST_ECHOED_BYTES = 2**20  # of inline files, in the lineage


def find_process(identifier: str | None) -> Process:
    if not identifier:
        known = listed(catalogue.identifiers(), last="or")
        raise MissingParameterValue(f"Name a process as the identifier: {known}.", "Identifier")
    try:
        return catalogue.find(identifier)
    except InputError as error:
        raise InputError(str(error), "Identifier") from None


def submit(request: HawkRequest, draft: Draft, queue: Queue) -> Job:
    process = find_process(request.identifier)
    declared = {item.name: item for item in process.options.inputs()}
    inputs: dict[str, list[str | GivenFile]] = {}
    for name, fields in request.inputs.items():
        is_file = name in declared and declared[name].is_file
        inputs[name] = [
            _value(name, field, is_file, draft)
            for field in fields
            # A form sends a field that was left blank as an empty value.
            if name not in declared or "href" in field or field["data"] != ""
        ]
    reply = {
        "stored": _truth(request.store_execute, "storeExecuteResponse"),
        "outputs": _output_forms(request, process),
        "lineage": _lineage(request, draft) if _truth(request.lineage, "lineage") else None,
    }
    if _truth(request.status, "status") and not reply["stored"]:
        raise InputError("status=true needs storeExecuteResponse=true. Set both.", "status")
    try:
        return queue.submit(draft, process.identifier, inputs, list(request.outputs), reply)
    except InputError as error:
        item = declared.get(error.option or "")
        if item and item.required and not inputs.get(item.name):
            raise MissingParameterValue(str(error), item.name) from None
        raise


def _value(name: str, field: dict[str, Any], is_file: bool, draft: Draft) -> str | GivenFile:
    if "href" in field:
        if field.get("method", "GET").upper() != "GET" or field.keys() & _NOT_GET:
            raise not_plain_get(name)
        return draft.reference(name, field["href"])
    if is_file and isinstance(field["data"], str):  # the file's content, never its path
        with draft.receiving(name) as (file, write):
            Decoder(name, field.get("encoding", ""), write).feed(field["data"], final=True)
        field["data"] = file
    return field["data"]


def _truth(text: str | None, name: str) -> bool:
    word = (text or "false").strip().lower()
    if word not in ("true", "1", "false", "0"):
        raise InputError(f"{name} should be true or false, but is '{text}'.", name)
    return word in ("true", "1")


def _output_forms(request: HawkRequest, process: Process) -> dict[str, dict[str, Any]]:
    """How each output that the client named is to be given. The rest go by reference."""
    if request.raw and len(request.outputs) != 1:
        raise InputError("RawDataOutput gives exactly one output. Name one.", "RawDataOutput")
    forms = {}
    for output in process.outputs:
        if field := request.outputs.get(output.identifier):
            offered = output_types(output)
            mime_type = field.get("mimetype") or offered[0]
            if mime_type not in offered:
                raise InputError(
                    f"The output {output.identifier} comes as {listed(offered, last='or')}, not "
                    f"as {mime_type}. Leave its mimeType out.",
                    output.identifier,
                )
            by_reference = _truth(field.get("asreference"), "asReference")
            forms[output.identifier] = {"mime_type": mime_type, "inline": not by_reference}
    return forms


def _lineage(request: HawkRequest, draft: Draft) -> list[dict[str, Any]]:
    """The inputs as they were given. They are noted now, as a job's files go when it ends."""
    entries, room = [], _MOST_ECHOED_BYTES
    for name, fields in request.inputs.items():
        for field in fields:
            entry: dict[str, Any] = {"name": name}
            if "href" in field:
                entry["href"] = _shareable(field["href"])
            elif isinstance(field["data"], str):
                entry["value"] = field["data"]
            else:
                path = draft.folder / field["data"].stored
                entry["size"] = path.stat().st_size
                if entry["size"] <= room:
                    room -= entry["size"]
                    entry["text"], entry["encoding"] = inline(path.read_bytes())
            entries.append(entry)
    return entries


def _shareable(url: str) -> str:
    """An address without its password, and with every character that a URI forbids encoded."""
    parts = urlsplit(re.sub("%(?![0-9a-fA-F]{2})", "%25", url.strip()))
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else quote(host, safe="%")
    rest = parts.path + (f"?{parts.query}" if parts.query else "")
    port = f":{parts.port}" if parts.port else ""
    return f"{parts.scheme}://{host}{port}{quote(rest, safe='%/?=&:@+,;')}"
