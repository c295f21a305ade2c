"""Adds the `probe` process to a server, and to its fork server, through PYTHONPATH."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

from hawk import catalogue, processes

if os.environ["PROBE"] == "alone":  # a server with nothing to preload starts quickly
    processes.__path__.clear()
    sys.modules["hawk.stats.kernels.warm"] = SimpleNamespace(warm=lambda: None)
processes.__path__.append(str(Path(__file__).with_name("processes")))
catalogue.identifiers.cache_clear()
