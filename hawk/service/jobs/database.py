"""What differs between SQLite and PostgreSQL: connecting, and electing one dispatcher."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from hawk.core.errors import InputError
from hawk.service.jobs.locks import try_lock


def connect(address: str) -> sql.Engine:
    try:
        url = sql.make_url(address)
    except sql.exc.ArgumentError, ValueError:
        url = sql.URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres(url)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(Path(str(url.database)).resolve())
    raise InputError(
        "The database must outlast the server. Write it as sqlite:///FILE or as "
        "postgresql://USER:PASSWORD@HOST/NAME."
    )


def _postgres(url: sql.URL) -> sql.Engine:
    try:
        return sql.create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000},
        )
    except ImportError:
        raise InputError("PostgreSQL needs a driver: pip install 'hawk-wps[postgres]'.") from None


def _sqlite(path: Path) -> sql.Engine:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # it holds every job's id
    database = sql.create_engine(
        sql.URL.create("sqlite", database=str(path)),
        hide_parameters=True,
        max_overflow=0,  # SQLite keeps the descriptors of connections that have closed
        connect_args={"timeout": 30},
    )

    @sql.event.listens_for(database, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA journal_mode=WAL")  # polls never wait for a writer
        connection.execute("PRAGMA synchronous=NORMAL")

    return database


@contextmanager
def exclusive(database: sql.Engine, purpose: str) -> Iterator[Callable[[], Any] | None]:
    """Try for a lock that one user of the database can hold, and that ends with its holder.

    Yields None if another has it, or else a function that raises once the lock is lost.
    """
    if database.name == "sqlite":
        with Path(f"{database.url.database}-{purpose}").open("a") as file:
            yield file.fileno if try_lock(file.fileno()) else None
        return
    with database.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        key = zlib.crc32(f"hawk-{purpose}".encode())
        if not connection.scalar(sql.select(sql.func.pg_try_advisory_lock(key))):
            yield None
            return
        try:
            yield lambda: connection.execute(sql.select(1))
        finally:
            connection.invalidate()  # back in the pool, it would keep the lock
