"""`application`, for any WSGI server. The file named by PYWPS_CFG configures it."""

import atexit
import os

from hawk.service.jobs.queue import Queue
from hawk.service.jobs.settings import load_settings
from hawk.service.server.application import Application
from hawk.service.server.logs import start_logging


def _refuse_fork() -> None:
    # Forked workers would share database connections, and read one another's answers.
    os.write(2, b"Each worker must import hawk.wsgi for itself. Do not preload it.\n")
    os._exit(3)  # which gunicorn takes as a reason to stop


_settings = load_settings()
start_logging(_settings, to_stderr=True)
application = Application(Queue(_settings))
atexit.register(application.queue.close)
os.register_at_fork(after_in_child=_refuse_fork)
