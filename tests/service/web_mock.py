"""A web server on loopback that misbehaves on request."""

import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

TABLE = b"a,b\n1,2\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        route, _, argument = self.path[1:].partition("?")
        with suppress(OSError):  # Hawk hangs up on most of these
            getattr(self, f"serve_{route.partition('.')[0]}")(unquote(argument))

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def serve_rain(self, _):
        self.begin(content_length=len(TABLE))
        self.wfile.write(TABLE)

    def serve_status(self, code):
        self.begin(int(code))
        self.wfile.write(TABLE)

    def serve_redirect(self, location):
        self.begin(302, location=location)

    def serve_loop(self, _):
        self.begin(302, location="/loop")

    def serve_unannounced(self, size):
        self.begin()
        self.wfile.write(bytes(int(size)))

    def serve_announced(self, size):
        self.begin(content_length=size)
        self.wfile.write(TABLE)

    def serve_trickle(self, _):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nSlow: ")
        for _ in range(600):
            self.wfile.write(b".")
            time.sleep(0.1)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        if tls:
            mock.socket = tls.wrap_socket(mock.socket, server_side=True)
        mock.requests, mock.url = [], f"http://127.0.0.1:{mock.server_port}"
        Thread(target=mock.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.shutdown()
