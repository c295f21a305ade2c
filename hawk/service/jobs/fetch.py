"""Download a job's references. This runs in the job's process, on its main thread."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import SplitResult, unquote, urljoin

import urllib3

from hawk import __version__
from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.files import File
from hawk.core.wording import duration
from hawk.service.jobs.addresses import may_connect, split_url
from hawk.service.jobs.refusals import require_room
from hawk.service.jobs.spec import JobTask, Limits

MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10


class _Unavailable(Exception):
    """The end of the sentence 'The file could not be fetched: ...'."""


def fetch_references(task: JobTask, context: Context) -> None:
    spec = task.spec
    pairs = [
        (option, given.url, file)
        for option in spec.files
        for given, file in zip(spec.files[option], spec.located(option, task.inputs), strict=True)
    ]
    total = sum(file.path.stat().st_size for _, url, file in pairs if not url)
    for option, url, file in pairs:
        if url:
            context.report(0, f"Fetching {file.label}")
            try:
                with _deadline(task.limits.fetch_seconds):
                    total += _download(url, option, file, total, task.limits)
            except _Unavailable as reason:
                raise InputError(f"{file.label} could not be fetched: {reason}", option) from None
            except InputError as error:
                error.option = option
                raise


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    # A socket's own time-out starts again with each byte, so a trickle would never trip it.
    def expire(*_: Any) -> None:
        raise _Unavailable(f"it took more than {duration(seconds)}. Send the file itself.")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _download(url: str, option: str, file: File, earlier_bytes: int, limits: Limits) -> int:
    def require_room_for(size: int) -> None:
        require_room(file.label, size, earlier_bytes + size, limits.file_bytes, limits.total_bytes)

    try:
        with _follow(url, option, limits) as response, file.path.open("wb") as stream:
            require_room_for(response.length_remaining or 0)
            # Left packed if it comes so: the readers unpack gzip, within their own limit.
            for chunk in response.stream(2**20, decode_content=False):
                require_room_for(stream.tell() + len(chunk))
                stream.write(chunk)
            return stream.tell()
    except urllib3.exceptions.SSLError:
        raise _Unavailable(
            "its server's TLS certificate could not be verified. Send the file itself."
        ) from None
    except urllib3.exceptions.HTTPError, UnicodeError:
        raise _Unavailable("the transfer broke off. Try again, or send the file itself.") from None


def _follow(url: str, option: str, limits: Limits) -> Any:
    for _ in range(MOST_REDIRECTS + 1):
        parts = split_url(url, option)
        response = _get(parts, limits)
        if response.status == 200:
            return response
        response.close()
        if not (location := response.get_redirect_location()):
            raise _Unavailable(
                f"{parts.hostname} answered with HTTP status {response.status}. Check the "
                "address, and that it needs no login."
            )
        try:
            url = urljoin(url, location)
        except ValueError:
            url = ""  # refused on the next turn
    raise _Unavailable(f"it redirects more than {MOST_REDIRECTS} times. Give its final address.")


def _get(parts: SplitResult, limits: Limits) -> Any:
    host, secure = str(parts.hostname).encode("idna").decode(), parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    login = parts.username and unquote(f"{parts.username}:{parts.password or ''}")
    headers = urllib3.make_headers(user_agent=f"Hawk/{__version__}", basic_auth=login or None)
    headers["Host"] = (f"[{host}]" if ":" in host else host) + (f":{port}" if parts.port else "")
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=None)
    # Connecting to the address, not the name, leaves no second look-up to answer differently.
    for address in _checked_addresses(host, port, limits):
        pool = (
            urllib3.HTTPSConnectionPool(address, port, timeout, server_hostname=host)
            if secure
            else urllib3.HTTPConnectionPool(address, port, timeout)
        )
        try:
            return pool.urlopen(
                "GET", target, headers=headers, retries=False, redirect=False,
                assert_same_host=False, preload_content=False, decode_content=False,
            )  # fmt: skip
        except urllib3.exceptions.ConnectTimeoutError:  # a refusal is one too
            continue
    raise _Unavailable(f"{host} does not answer. Check the address, or send the file itself.")


def _checked_addresses(host: str, port: int, limits: Limits) -> list[str]:
    try:
        found = [
            str(item[4][0]) for item in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        ]
    except OSError:
        raise _Unavailable(f"there is no host '{host}'. Check the address.") from None
    if not all(may_connect(host, address, limits.allowed_hosts) for address in found):
        raise _Unavailable(
            f"{host} is on a private or local network, which the server may not read from. Send "
            "the file itself, or have the operator add the host to allowedhosts."
        )
    return found
