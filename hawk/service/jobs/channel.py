"""Messages between the local engine, the fork server and a job's process."""

import json
from multiprocessing.connection import Connection
from typing import Any


def send(channel: Connection, kind: str, content: Any) -> None:
    channel.send_bytes(json.dumps([kind, content]).encode())


def receive(channel: Connection) -> tuple[str, Any]:
    kind, content = json.loads(channel.recv_bytes())
    return kind, content
