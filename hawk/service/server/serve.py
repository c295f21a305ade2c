"""Run the application under waitress."""

import os
import signal
import socket
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

import waitress

from hawk.core.errors import InputError
from hawk.service.jobs.queue import Queue
from hawk.service.jobs.settings import ServerSettings
from hawk.service.server.application import Application

_SPARE_THREADS = 16


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(
            f"Hawk cannot listen on {host}, port {port}: {error.strerror}. Choose another with "
            "--port or --bind-host."
        ) from None


def serve(
    settings: ServerSettings, listener: socket.socket, on_listening: Callable[[], None]
) -> None:
    """Serve until SIGTERM or Ctrl-C. Unfinished jobs stay queued for the next start."""
    application, closed = Application(Queue(settings)), Event()

    def close_queue() -> None:
        application.queue.close()
        closed.set()
        os.kill(os.getpid(), signal.SIGTERM)

    def stop(*_: Any) -> None:
        if closed.is_set():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            raise SystemExit
        Thread(target=close_queue).start()  # meanwhile, synchronous clients get their answer

    # Every job may have a synchronous client waiting on it, and polls must still find a thread.
    threads = min(settings.most_waiting, 500) + settings.most_running + _SPARE_THREADS
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=threads,
        connection_limit=threads + 300,
        asyncore_use_poll=True,
        channel_request_lookahead=1,  # to notice a client that hangs up
        clear_untrusted_proxy_headers=False,
        max_request_body_size=2 * settings.request_bytes + 2**26,  # Hawk's own refusal says more
        recv_bytes=2**18,
        ident="Hawk",
    )
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    on_listening()
    server.run()
