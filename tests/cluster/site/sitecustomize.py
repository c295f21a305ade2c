"""Gives Hawk the test processes and few real ones, through PYTHONPATH, so that it starts soon."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import hawk
from hawk import catalogue, processes

tests = Path(__file__).parents[2]
processes.__path__ += [str(tests / part / "site" / "processes") for part in ("service", "cluster")]
catalogue.identifiers = lambda: ("probe", "spreader", *os.environ["PROBE_REAL"].split())
sys.modules["hawk.stats.kernels.warm"] = SimpleNamespace(warm=lambda: None)
hawk.__version__ = os.environ.get("PROBE_VERSION", hawk.__version__)
if os.environ.get("PROBE_WITHOUT"):  # as if it were not installed
    sys.modules |= dict.fromkeys(os.environ["PROBE_WITHOUT"].split())
