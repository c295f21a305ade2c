"""A reverse proxy that publishes a server under /tools/hawk, and nothing else."""

from contextlib import contextmanager
from threading import Thread

from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

PREFIX = "/tools/hawk"


@contextmanager
def proxied(root):
    target = {
        "target": f"{root}/",
        "remove_prefix": True,
        "host": None,
        "headers": {"X-Forwarded-Prefix": PREFIX},
    }
    application = ProxyMiddleware(NotFound(), {PREFIX: target}, timeout=120)
    proxy = make_server("127.0.0.1", 0, application, threaded=True)
    Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{proxy.port}{PREFIX}"
    finally:
        proxy.shutdown()
        proxy.server_close()
