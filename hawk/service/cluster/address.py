"""Check the setting `scheduler`, without importing Dask."""

import re
from importlib.util import find_spec

from hawk.core.errors import InputError

SCHEDULER_HELP = "Compute on the Dask cluster with this scheduler, as in tcp://HOST:8786."
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\w:.]+\]):(?P<port>\d{1,5})", re.ASCII)


def checked_address(address: object) -> str:
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InputError(
            f"The scheduler cannot be {address!r:.80}. Give the address of a Dask scheduler, as "
            "tcp://HOST:PORT or tls://HOST:PORT.",
            "scheduler",
        )
    if not find_spec("distributed"):
        raise InputError(
            "A scheduler is named, but Dask is not installed. Install it with: "
            "pip install 'hawk-wps[dask]'",
            "scheduler",
        )
    return match[0]
