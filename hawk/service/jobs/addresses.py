"""Which addresses a reference may lead to."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from hawk.core.errors import InputError
from hawk.core.limits import require_at_most

_MOST_CHARACTERS = 16_000
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def split_url(url: str, option: str, schemes: Sequence[str] = ("http", "https")) -> SplitResult:
    what = f"characters in the reference for {option}"
    require_at_most(len(url), _MOST_CHARACTERS, what, "Give a shorter address.")
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        has_host = parts.port != 0 and (parts.hostname or "").encode("idna")
        if parts.scheme in schemes and (has_host or parts.scheme == "file"):
            return parts
    raise InputError(
        f"The reference for {option} does not lead to a web address. Give one that starts with "
        "http:// or https://, or send the file itself.",
        option,
    )


def may_connect(host: str, address: str, allowed: Sequence[str]) -> bool:
    """Whether `host`, found at `address`, is public or named in the allow-list."""
    ip = _unwrapped(ip_address(address))
    public = ip.is_global and not ip.is_multicast and (ip.version == 4 or ip in _GLOBAL_UNICAST)
    return public or any(_names(entry, host, ip) for entry in allowed)


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(int(ip) % 2**32)
    return ip.ipv4_mapped or ip.sixtofour or ip


def _names(entry: str, host: str, ip: IPv4Address | IPv6Address) -> bool:
    try:
        return ip in ip_network(entry, strict=False)
    except ValueError:
        return host.rstrip(".") == entry
