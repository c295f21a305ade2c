"""The catalogue as PyWPS processes, and the two documents that describe them."""

import configparser
from functools import cache
from typing import Any

import pywps
from jinja2 import PackageLoader
from pywps.app.Common import Metadata
from pywps.inout.literaltypes import ALLOWEDVALUETYPE, AllowedValue, AnyValue
from pywps.response import RelEnvironment
from pywps.response.capabilities import CapabilitiesResponse
from pywps.translations import get_translation
from pywps.validator.mode import MODE

from hawk import __version__, catalogue
from hawk.core import limits
from hawk.core.declaration import RESULT, Output
from hawk.core.options import Input
from hawk.service.jobs.draft import MOST_FILES
from hawk.service.jobs.settings import ServerSettings

LANGUAGE = "en-US"
# birdy refuses a file whose extension stands for a type that is not listed, and gives an unknown
# extension the first one. The readers go by content.
_FILE_TYPES = {
    "dataset": (
        "text/csv",
        "text/plain",
        "text/tab-separated-values",
        "application/x-netcdf",
        "application/x-cdf",
        "application/x-hdf5",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "application/vnd.ms-excel",  # what Windows calls a .csv file
        "application/json",
        "application/gzip",
        "application/octet-stream",
    ),
    "document": ("application/json", "text/plain", "application/octet-stream"),
}


def configure_pywps(settings: ServerSettings) -> None:
    """Hand PyWPS its settings. Its own loader would mix the whole environment into them."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_dict({"server": {"language": LANGUAGE}, "metadata:main": settings.metadata})
    pywps.configuration.CONFIG = parser


def output_types(output: Output) -> list[str]:
    # birdy lets its user choose outputs only if one of them has a second format.
    return [output.format.mime_type, *(["text/plain"] if output == RESULT else [])]


def capabilities(request: pywps.WPSRequest, url: str) -> str:
    processes = {name: _process(name) for name in catalogue.identifiers()}
    content = CapabilitiesResponse(request, None, "1.0.0", processes=processes).json
    text = _render("capabilities", content | {"serviceurl": url})
    return text.replace("<ows:ServiceTypeVersion>2.0.0</ows:ServiceTypeVersion>", "")


def descriptions(identifiers: list[str], file_bytes: int) -> str:
    content = {
        "processes": [_process(name).json for name in identifiers],
        "max_size": max(1, file_bytes // 2**20),
        "language": LANGUAGE,
        "pywps_version": pywps.__version__,
    }
    return _render("describe", content)


def _render(document: str, content: dict[str, Any]) -> str:
    return _templates().get_template(f"1.0.0/{document}/main.xml").render(content)


@cache
def _templates() -> RelEnvironment:
    """PyWPS's templates, compiled once and not for each response."""
    loader = PackageLoader("pywps", "templates")
    templates = RelEnvironment(
        loader=loader, trim_blocks=True, lstrip_blocks=True, autoescape=True, auto_reload=False
    )
    templates.globals["get_translation"] = get_translation
    return templates


@cache
def _process(identifier: str) -> pywps.Process:
    process = catalogue.find(identifier)
    return pywps.Process(
        handler=None,
        identifier=identifier,
        title=process.title,
        abstract=f"{process.question} {process.abstract}",
        metadata=[Metadata(citation) for citation in process.citations],
        inputs=[_input(item) for item in process.options.inputs()],
        outputs=[
            pywps.ComplexOutput(
                output.identifier,
                output.title,
                [pywps.Format(mime_type) for mime_type in output_types(output)],
                abstract=output.caption,
            )
            for output in process.outputs
        ],
        version=__version__,
        store_supported=True,
        status_supported=True,
    )


def _input(item: Input) -> pywps.ComplexInput | pywps.LiteralInput:
    most = MOST_FILES if item.is_file else limits.COLUMNS
    common = {
        "identifier": item.name,
        "title": item.title,
        "abstract": item.description,
        "min_occurs": int(item.required),
        "max_occurs": most if item.repeatable else 1,
        "mode": MODE.NONE,  # the options check values, with the same words in every interface
    }
    if item.is_file:
        formats = [pywps.Format(mime_type) for mime_type in _FILE_TYPES[item.kind]]
        return pywps.ComplexInput(supported_formats=formats, **common)
    return pywps.LiteralInput(
        data_type="float" if item.kind == "number" else item.kind,
        allowed_values=_allowed_values(item),
        default=None if item.repeatable else item.default,
        **common,
    )


def _allowed_values(item: Input) -> list[Any]:
    if item.minimum is not None and item.maximum is not None:
        return [AllowedValue(ALLOWEDVALUETYPE.RANGE, minval=item.minimum, maxval=item.maximum)]
    return list(item.choices) or [AnyValue()]
