"""The server's log."""

import logging
import time
from logging.handlers import WatchedFileHandler

from hawk.service.jobs.settings import ServerSettings


def start_logging(settings: ServerSettings, to_stderr: bool) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] if to_stderr else []
    if settings.log_file:
        settings.log_file.parent.mkdir(parents=True, exist_ok=True)
        settings.log_file.touch(mode=0o640)  # it holds job ids
        handlers.append(WatchedFileHandler(settings.log_file, encoding="utf-8"))
    formatter = logging.Formatter(
        "%(asctime)s %(levelname)s [%(process)d] %(message)s", "%Y-%m-%dT%H:%M:%SZ"
    )
    formatter.converter = time.gmtime
    for handler in handlers:
        handler.setFormatter(formatter)
        logging.getLogger().addHandler(handler)
    log = logging.getLogger("hawk")
    log.setLevel(settings.log_level)
    for sentence in settings.ignored:
        log.warning("%s", sentence)
    if any(path == path.parent for path in settings.allowed_paths):
        log.warning("allowedinputpaths includes /, so clients can read any file that Hawk can.")
