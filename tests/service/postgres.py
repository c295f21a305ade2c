"""A throw-away PostgreSQL cluster."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.live import free_port


def binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


class Cluster:
    def __enter__(self):
        self.folder, port = TemporaryDirectory(prefix="hawk-postgres-"), free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        if self.user:
            shutil.chown(self.folder.name, self.user)
        self.url = f"postgresql://hawk@127.0.0.1:{port}/postgres"
        self.options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -F"
        self.run("initdb", "--username=hawk", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        self.folder.cleanup()

    def control(self, action):
        self.run("pg_ctl", action, "--wait", "--mode=fast", "--log=log", "-o", self.options)

    def run(self, program, *arguments):
        command = [binaries() / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self.folder.name, user=self.user, check=True, stdout=subprocess.DEVNULL
        )
