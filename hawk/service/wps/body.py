"""Parse a request's XML as it arrives. Inline files go straight to disk, whatever their size."""

import binascii
from collections import ChainMap
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, Any
from xml.parsers import expat

from lxml import etree

from hawk.core.errors import InputError
from hawk.core.wording import megabytes
from hawk.service.jobs.draft import Draft
from hawk.service.jobs.refusals import TooLarge
from hawk.service.jobs.spec import GivenFile

_COMPLEX_DATA = "{http://www.opengis.net/wps/1.0.0}ComplexData"
_IDENTIFIER = "{http://www.opengis.net/ows/1.1}Identifier"
_CHUNK = 2**18
_MOST_MARKUP = 2**22  # characters outside inline files
_MOST_NESTED = 32  # levels, and attributes of one element: lxml's time grows with their square
_LONGEST_NAME = 300
_NODE_COST = 40  # so that the limit bounds the number of elements and attributes too


def parse_body(stream: IO[bytes], draft: Draft) -> tuple[etree._Element, list[GivenFile]]:
    """The document, in which each ComplexData holds only its file's place in the list."""
    parser = expat.ParserCreate()
    parser.buffer_text, parser.buffer_size = True, _CHUNK
    with ExitStack() as open_file:
        builder = _Builder(draft, open_file)
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.text
        try:
            fed = 0
            while chunk := stream.read(_CHUNK):
                parser.Parse(chunk)
                fed += len(chunk)
                _require_little_markup(fed - parser.CurrentByteIndex)  # one endless tag
            parser.Parse(b"", True)
        except InputError:
            raise
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise InputError(
                f"The request is not well-formed XML: {error}. Send a WPS 1.0.0 request.", "request"
            ) from None
    return builder.tree.close(), builder.files


class Decoder:
    """Turns the pieces of an inline file's text into its bytes."""

    def __init__(self, option: str, encoding: str, write: Callable[[bytes], None]) -> None:
        self._option, self._write = option, write
        # Any other encoding names a character set, which the XML parser has already undone.
        self._base64, self._rest = encoding.strip().lower() == "base64", b""

    def feed(self, text: str, final: bool = False) -> None:
        content = text.encode(errors="replace")
        if self._base64:
            content = self._rest + content.translate(None, b" \t\r\n")
            whole = len(content) if final else len(content) // 4 * 4
            content, self._rest = content[:whole], content[whole:]
            try:
                content = binascii.a2b_base64(content, strict_mode=True)
            except binascii.Error:
                raise InputError(
                    f"{self._option} is marked as base64, and is not. Encode the file, or leave "
                    "the encoding out.",
                    self._option,
                ) from None
        self._write(content)


class _Builder:
    def __init__(self, draft: Draft, open_file: ExitStack) -> None:
        self.tree = etree.TreeBuilder()
        self.files: list[GivenFile] = []
        self._draft, self._open_file = draft, open_file
        self._decoder: Decoder | None = None
        self._namespaces, self._option, self._markup = _Namespaces(), "", 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self._decoder:
            raise InputError(
                f"{self._option} holds XML elements. Send the file as text, CDATA or base64.",
                self._option,
            )
        self._count(_NODE_COST + sum(_NODE_COST + len(text) for text in attributes.values()))
        tag, attributes = self._namespaces.enter(name, attributes)
        if tag == _COMPLEX_DATA:
            file, write = self._open_file.enter_context(self._draft.receiving(self._option))
            self._decoder = Decoder(self._option, attributes.pop("encoding", ""), write)
            self.files.append(file)
        self.tree.start(tag, attributes)

    def text(self, text: str) -> None:
        if self._decoder:
            self._decoder.feed(text)
        else:
            self._count(len(text))
            self.tree.data(text)

    def end(self, name: str) -> None:
        if self._decoder:
            self._decoder.feed("", final=True)
            self._decoder = None
            self._open_file.close()
            self.tree.data(str(len(self.files) - 1))
        element = self.tree.end(self._namespaces.leave(name))
        element.text = element.text or ""  # PyWPS would read an empty value as "None"
        if element.tag == _IDENTIFIER:
            self._option = element.text = element.text.strip()

    def _count(self, size: int) -> None:
        self._markup += size
        _require_little_markup(self._markup)


class _Namespaces:
    """Resolves prefixes. expat would, but before anyone could check the size of what it makes."""

    def __init__(self) -> None:
        self._scopes = ChainMap({"": "", "xml": "http://www.w3.org/XML/1998/namespace"})

    def enter(self, name: str, attributes: dict[str, str]) -> tuple[str, dict[str, str]]:
        declared, others = {}, {}
        for key, text in attributes.items():
            kind, _, prefix = key.partition(":")
            if kind == "xmlns":
                declared[prefix] = text
            else:
                others[key] = text
        self._scopes = self._scopes.new_child(declared)
        names = (name, *attributes, *declared.values())
        deep_or_wide = max(len(self._scopes.maps), len(attributes)) > _MOST_NESTED
        if deep_or_wide or any(len(text) > _LONGEST_NAME for text in names):
            raise InputError(
                "The request's XML is nested too deeply, or has too many attributes or too long a "
                "name. Send a WPS 1.0.0 request.",
                "request",
            )
        named = {self._qualified(key) if ":" in key else key: text for key, text in others.items()}
        return self._qualified(name), named

    def leave(self, name: str) -> str:
        tag, self._scopes = self._qualified(name), self._scopes.parents
        return tag

    def _qualified(self, name: str) -> str:
        prefix, _, local = name.rpartition(":")
        if prefix not in self._scopes:
            raise ValueError(f"the prefix '{prefix}' is not declared")
        return etree.QName(self._scopes[prefix] or None, local).text


def _require_little_markup(size: int) -> None:
    if size > _MOST_MARKUP:
        raise TooLarge(
            f"Apart from its files, the request is larger than {megabytes(_MOST_MARKUP)}. Send "
            "files as ComplexData, not as LiteralData.",
            "request",
        )


def _refuse_doctype(*_: Any) -> None:
    raise InputError("The request has a DOCTYPE, which Hawk does not read. Remove it.", "request")
