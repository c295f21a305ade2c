"""PyWPS's request, made to lose nothing and to refuse what it cannot honour."""

import re
from typing import Any
from urllib.parse import unquote

from pywps import WPSRequest, namespaces100
from pywps.exceptions import (
    MissingParameterValue,
    OperationNotSupported,
    VersionNegotiationFailed,
)
from werkzeug import Request

from hawk.core.errors import InputError
from hawk.service.jobs.draft import Draft
from hawk.service.wps.body import parse_body
from hawk.service.wps.descriptions import LANGUAGE

_VERSION = "1.0.0"
_ONE_VERSION = f"Hawk speaks WPS {_VERSION} only. Ask for that version."
_OPERATIONS = ("GetCapabilities", "DescribeProcess", "Execute")
_SINGLE = ("service", "request", "version", "identifier")
_NAMED_ELEMENTS = "self::wps:Input | self::wps:Output | self::wps:RawDataOutput"
_VALUES = "wps:Data/wps:LiteralData[not(*)] | wps:Data/wps:ComplexData | wps:Reference"
_ATTRIBUTE = re.compile(
    r"@(?:xlink:)?(href|mimetype|encoding|schema|method|uom|datatype|asreference|header|body"
    r"|bodyreference)=",
    re.IGNORECASE,
)


class HawkRequest(WPSRequest):
    """`inputs` holds lists of PyWPS's dicts; the `data` of an inline file is a `GivenFile`."""

    def __init__(self, http_request: Request, draft: Draft) -> None:
        self._draft = draft
        super().__init__(http_request)

    def check_accepted_versions(self, acceptedversions: str | None) -> None:
        if acceptedversions and _VERSION not in map(str.strip, acceptedversions.split(",")):
            raise VersionNegotiationFailed(_ONE_VERSION)
        self.set_version(_VERSION)

    def check_and_set_version(self, version: str | None, allow_default: bool = True) -> None:
        if version and version != _VERSION:
            raise InputError(_ONE_VERSION, "version")
        self.set_version(_VERSION)

    def check_and_set_language(self, language: str | None) -> None:
        if language and not language.lower().startswith("en"):
            raise InputError(f"Hawk answers in {LANGUAGE} only, not in {language}.", "language")
        self.language = LANGUAGE

    def _get_request(self) -> None:
        given: dict[str, list[str]] = {}
        for key, value in self.http_request.args.items(multi=True):
            given.setdefault(key.lower(), []).append(value)
        for key, values in given.items():
            if key in _SINGLE and len({value.lower() for value in values}) > 1:
                raise InputError(f"The parameter {key} has several values. Give it once.", key)
        for key in ("service", "request"):
            if not given.get(key, [""])[0]:
                raise MissingParameterValue(
                    f"The parameter {key} is missing. To begin, ask for "
                    "?service=WPS&request=GetCapabilities.",
                    key,
                )
        _require_operation(given["service"][0], given["request"][0])
        super()._get_request()
        # PyWPS drops a value that holds '=' or '@', as in select=location=Halifax.
        self.inputs: dict[str, list[dict[str, Any]]] = {}
        for field in _fields(given.get("datainputs", [])):
            self.inputs.setdefault(field["identifier"], []).append(field)
        wanted = given.get("rawdataoutput" if self.raw else "responsedocument", [])
        self.outputs = {field["identifier"]: field for field in _fields(wanted)}

    def _post_request(self) -> None:
        document, files = parse_body(self.http_request.stream, self._draft)
        namespace, _, operation = document.tag.rpartition("}")
        if namespace != "{" + namespaces100["wps"]:
            raise InputError(
                f"The request's root element is not in the namespace {namespaces100['wps']}. "
                f"Send a WPS {_VERSION} request.",
                "request",
            )
        _require_operation(document.get("service", "WPS"), operation)
        self.set_version(_VERSION)
        self.check_and_set_language(document.get("language"))
        self._check_shape(document)
        self._post_request_parser(document.tag)(document)
        if operation == "GetCapabilities":  # PyWPS looks for this in the wrong namespace
            versions = self.xpath_ns(document, "wps:AcceptVersions/ows:Version/text()")
            self.check_accepted_versions(",".join(versions))
        for field in (field for fields in self.inputs.values() for field in fields):
            if "encoding" in field:  # only ComplexData has the key
                field["data"] = files[int(field["data"])]
        for field in self.outputs.values():
            field["asreference"] = field.pop("asReference", "false")

    def _check_shape(self, document: Any) -> None:
        """Refuse what PyWPS would drop in silence, or fail on."""
        named = "wps:DataInputs/* | wps:ResponseForm/*/* [not(self::ows:*)]"
        for element in self.xpath_ns(document, f"{named} | wps:ResponseForm/wps:RawDataOutput"):
            names = self.xpath_ns(element, "ows:Identifier")
            if len(names) != 1 or not self.xpath_ns(element, _NAMED_ELEMENTS):
                raise InputError(
                    "Each input and output must be a wps:Input, wps:Output or wps:RawDataOutput "
                    "with one ows:Identifier.",
                    "Identifier",
                )
            name = names[0].text
            if self.xpath_ns(element, "wps:Reference/*"):
                raise not_plain_get(name)
            if self.xpath_ns(element, f"self::wps:Input[count({_VALUES}) != 1]"):
                raise InputError(
                    f"The input {name} needs one LiteralData, ComplexData or Reference.", name
                )


def not_plain_get(name: str) -> InputError:
    return InputError(
        f"The reference for {name} has a method, header or body, and Hawk fetches with a plain "
        "GET only. Give an address that needs none, or send the file itself.",
        name,
    )


def _require_operation(service: str, name: str) -> None:
    if service.upper() != "WPS":
        raise InputError(f"This service is WPS, not {service}. Ask for service=WPS.", "service")
    if name.lower() not in map(str.lower, _OPERATIONS):
        message = f"There is no operation '{name}'. The operations are {', '.join(_OPERATIONS)}."
        raise OperationNotSupported(message, name, code=501)


def _fields(texts: list[str]) -> list[dict[str, str]]:
    """`name=value@attribute=value;...`, whose values are percent-encoded once more."""
    fields = []
    for part in filter(None, ";".join(texts).split(";")):
        head, *rest = _ATTRIBUTE.split(part)
        name, _, value = head.partition("=")
        attributes = zip(map(str.lower, rest[::2]), map(unquote, rest[1::2]), strict=True)
        fields.append({"identifier": name.strip(), "data": unquote(value), **dict(attributes)})
    return fields
