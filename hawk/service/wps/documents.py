"""Execute responses and exception reports, valid against the OGC schemas.

A status is made from the job's row for each poll, so there is no file to be seen half-written.
"""

import re
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree
from pywps import get_ElementMakerForVersion, namespaces100

from hawk import __version__, catalogue
from hawk.core.declaration import Output
from hawk.core.wording import printable
from hawk.service.jobs.table import Job
from hawk.service.wps.descriptions import LANGUAGE

WPS, OWS = get_ElementMakerForVersion("1.0.0")
EXCEPTION_CODES = {
    "input": "InvalidParameterValue",
    "size": "FileSizeExceeded",
    "storage": "NotEnoughStorage",
    "other": "NoApplicableCode",
}
_LANG = {"{http://www.w3.org/XML/1998/namespace}lang": LANGUAGE}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class ServiceLinks:
    """The service's addresses, as this client reaches them."""

    wps: str
    jobs: str
    outputs: str

    def status(self, job: Job) -> str:
        return f"{self.jobs}/{job.id}.xml"

    def output(self, job: Job, output: Output) -> str:
        return f"{self.outputs}/{job.id}/{output.file_name}"


def serialized(document: etree._Element) -> bytes:
    # Indented, as birdy's progress display fails on a ProcessFailed that holds no text at all.
    return etree.tostring(document, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def inline(content: bytes) -> tuple[str, str]:
    """A file as text that XML can hold, and its encoding."""
    with suppress(UnicodeDecodeError):
        if not _NOT_XML.search(text := content.decode()):
            return text, "utf-8"
    return b64encode(content).decode(), "base64"


def exception_report(code: str, message: str, locator: str | None) -> etree._Element:
    attributes = {"exceptionCode": code} | ({"locator": printable(locator, 200)} if locator else {})
    exception = OWS.Exception(OWS.ExceptionText(printable(message)), attributes)
    return OWS.ExceptionReport(exception, _LANG, version="1.0.0")


def execute_response(job: Job, files: dict[Output, Path], links: ServiceLinks) -> etree._Element:
    process = catalogue.find(job.spec.process)
    moment = time.gmtime(job.finished or time.time())
    document = WPS.ExecuteResponse(
        WPS.Process(
            *_named(process.identifier, process.title),
            {f"{{{namespaces100['wps']}}}processVersion": __version__},
        ),
        WPS.Status(_state(job), creationTime=time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)),
        _LANG,
        service="WPS",
        version="1.0.0",
        serviceInstance=f"{links.wps}?service=WPS&request=GetCapabilities",
        statusLocation=links.status(job),
    )
    if (lineage := job.reply.get("lineage")) is not None:
        if lineage:
            document.append(WPS.DataInputs(*map(_given_input, lineage)))
        wanted = [output for output in process.outputs if output.identifier in job.spec.outputs]
        document.append(WPS.OutputDefinitions(*(_definition(job, output) for output in wanted)))
    if files:
        outputs = [_output(job, output, path, links) for output, path in files.items()]
        document.append(WPS.ProcessOutputs(*outputs))
    return document


def output_form(job: Job, output: Output) -> dict[str, Any]:
    default = {"mime_type": output.format.mime_type, "inline": False}
    return job.reply.get("outputs", {}).get(output.identifier, default)


def _named(identifier: str, title: str) -> list[etree._Element]:
    return [OWS.Identifier(identifier), OWS.Title(title)]


def _state(job: Job) -> etree._Element:
    if job.state == "queued":
        return WPS.ProcessAccepted(job.message)
    if job.state == "running":
        return WPS.ProcessStarted(job.message, percentCompleted=str(job.percent))
    if job.state == "succeeded":
        return WPS.ProcessSucceeded(job.message)
    code = EXCEPTION_CODES[job.cause or "other"]
    return WPS.ProcessFailed(exception_report(code, job.message, job.option))


def _given_input(entry: dict[str, Any]) -> etree._Element:
    element = WPS.Input(OWS.Identifier(entry["name"]))
    if "href" in entry:
        element.append(WPS.Reference({f"{{{namespaces100['xlink']}}}href": entry["href"]}))
    elif "value" in entry:
        element.append(WPS.Data(WPS.LiteralData(printable(entry["value"]))))
    elif "text" in entry:
        element.append(WPS.Data(WPS.ComplexData(entry["text"], encoding=entry["encoding"])))
    else:
        element.append(OWS.Abstract(f"{entry['size']:,} bytes, too many to repeat here."))
        element.append(WPS.Data(WPS.ComplexData()))
    return element


def _definition(job: Job, output: Output) -> etree._Element:
    form = output_form(job, output)
    by_reference = "false" if form["inline"] else "true"
    names = _named(output.identifier, output.title)
    return WPS.Output(*names, mimeType=form["mime_type"], asReference=by_reference)


def _output(job: Job, output: Output, path: Path, links: ServiceLinks) -> etree._Element:
    form = output_form(job, output)
    if form["inline"]:
        text, encoding = inline(path.read_bytes())
        content = WPS.Data(WPS.ComplexData(text, mimeType=form["mime_type"], encoding=encoding))
    else:
        content = WPS.Reference(href=links.output(job, output), mimeType=form["mime_type"])
    return WPS.Output(*_named(output.identifier, output.title), content)
