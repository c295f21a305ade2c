"""What a file holds, told by its content: names and media types are often wrong."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.files import File

HDF5 = b"\x89HDF\r\n\x1a\n"
NETCDF = (HDF5, b"CDF\x01", b"CDF\x02", b"CDF\x05")
GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
FORMATS = "Give a text table such as CSV, an xlsx workbook or NetCDF."

_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"GRIB.{3}[\x01\x02]": "a GRIB file",
    rb"PAR1\x15": "a Parquet file",
    rb"%PDF-": "a PDF document",
    rb"\x0e\x03\x13\x01": "an HDF4 file",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or an XML document",
    rb'\s*(\[\s*)?\{\s*"': "a JSON document",
}
_PATH = re.compile(rb"[^\n\r\0]*[/\\][^\n\r\0,;]*|[^\n\r\0]+\.[A-Za-z]\w{0,5}")
_KEPT_UNCHECKED = 128 * 1024**2


@contextmanager
def reraise_as_input_error(label: str, kind: str) -> Iterator[None]:
    """Tell a parser's failure as bad input. Its own words may hold a server path."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"{label} cannot be read as {kind}: it is damaged, cut short or laid out in an "
            "unusual way. Save or download it again."
        ) from error


def first_bytes(file: File) -> bytes:
    with reraise_as_input_error(file.label, "a file"), file.path.open("rb") as stream:
        return stream.read(len(HDF5))


def unpacked(file: File) -> bytes:
    limit, what = limits.UNPACKED_BYTES, f"bytes in {file.label}, unpacked"
    remedy = "Keep only the period and the variables that you need."
    if not first_bytes(file).startswith(GZIP):
        limits.require_at_most(file.path.stat().st_size, limit, what, remedy)
        return file.path.read_bytes()
    try:
        with gzip.open(file.path) as stream:
            data = stream.read(min(_KEPT_UNCHECKED, limit))
            # Seeking unpacks without keeping, so the size is known before memory is spent.
            size = stream.seek(limit + 1)
            limits.require_at_most(size, limit, f"{what} (at least)", remedy)
            if size == len(data):
                return data
            stream.seek(0)
            return stream.read()
    except OSError, EOFError, zlib.error:
        raise InputError(
            f"{file.label} is a damaged or incomplete gzip file. Pack or download it again."
        ) from None


def as_utf8(data: bytes, label: str) -> bytes:
    """The text of a table. Anything that is not one is refused by name."""
    for signature, kind in _OTHER_FORMATS.items():
        if re.match(signature, data[:200], re.DOTALL):
            raise InputError(f"{label} is {kind}, which Hawk does not read. {FORMATS}")
    refuse_typed_path(data, label)
    if not data.isascii():
        # Accents are mostly in the heading alone, and the numbers below need no decoding.
        cut = data.find(b"\n", 100_000) + 1
        is_plain = (
            cut and b"\0" not in data and np.frombuffer(data, np.uint8)[cut:].max(initial=0) < 128
        )
        head = data[:cut] if is_plain else data
        if (recoded := _recoded(head)) != head:
            data = b"".join([recoded, memoryview(data)[len(head) :]])
    if b"\0" in data:
        raise InputError(f"{label} is not text in UTF-8, UTF-16 or Windows-1252. {FORMATS}")
    return data


def _recoded(data: bytes) -> bytes:
    from charset_normalizer import from_bytes

    # The first that fits: left to choose, the library takes some UTF-8 for Windows text.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    fitting = from_bytes(data, cp_isolation=encodings, threshold=10)
    text = min(fitting, key=lambda match: encodings.index(match.encoding), default=None)
    return b"\0" if text is None else str(text).encode()


def refuse_typed_path(data: bytes, label: str) -> None:
    """Clients send a path that they cannot find as if it were the file's content."""
    if len(data) < 1000 and _PATH.fullmatch(data.strip()):
        name = re.split(r"[/\\]", data.decode(errors="replace").strip().rstrip("/\\"))[-1]
        raise InputError(
            f"{label} holds no data, only one line that looks like a mistyped path or address, "
            f"ending in {name[-80:]!r}. Check that the file exists on your computer, and send "
            "it again."
        )
