"""WPS 1.0.0. PyWPS parses requests and describes the processes; Hawk's queue runs them."""

import logging
import os
from collections import Counter
from importlib import import_module

# PyWPS logs a traceback for every exception report, which Hawk logs in one line.
logging.getLogger("PYWPS").disabled = True


def _import_pywps() -> None:
    """On import it reads the environment as settings, and fails on http_proxy with HTTP_PROXY."""
    spellings = Counter(map(str.lower, os.environ))
    names = [name for name in os.environ if spellings[name.lower()] > 1 or name == "PYWPS_CFG"]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        import_module("pywps")
    finally:
        os.environ.update(hidden)


_import_pywps()
