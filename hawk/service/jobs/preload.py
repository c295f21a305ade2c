"""Load, in the fork server, what every job would otherwise load for itself."""

import logging
import os
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from hawk import api, catalogue
from hawk.core.declaration import Process

log = logging.getLogger(__name__)


def preload() -> None:
    """Compile the kernels and run each example, on one thread: threads do not survive a fork."""
    processes = [process for process in catalogue.processes() if process.preload]
    stated = os.environ.get("HAWK_THREADS", "")
    os.environ["HAWK_THREADS"] = "1"
    for process in processes:
        try:
            rehearse(process)
        except Exception:
            log.exception("%s could not be preloaded", process.identifier)
    resolve_name("hawk.stats.kernels.warm:warm")()
    os.environ["HAWK_THREADS"] = stated


def rehearse(process: Process) -> None:
    with TemporaryDirectory(prefix="hawk-") as name:
        values = resolve_name(process.example)(Path(name))
        api.run(process.identifier, values).save(Path(name, "outputs"))
