"""`application`, for any WSGI server. The file named by PYWPS_CFG configures it.

Each worker process must import this module for itself, so do not preload it before forking.
"""

import atexit

from hawk.jobs.queue import Queue
from hawk.jobs.settings import load_settings
from hawk.server.application import Application
from hawk.server.logs import start_logging

_settings = load_settings()
start_logging(_settings, to_stderr=True)
application = Application(Queue(_settings))
atexit.register(application.queue.close)
