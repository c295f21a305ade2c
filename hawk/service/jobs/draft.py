"""A job's files as they arrive, before it is queued."""

import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from urllib.parse import SplitResult, unquote

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import printable
from hawk.service.jobs.addresses import split_url
from hawk.service.jobs.folders import ID_PATTERN, Folders
from hawk.service.jobs.refusals import require_room
from hawk.service.jobs.settings import ServerSettings
from hawk.service.jobs.spec import GivenFile

MOST_FILES = 2_000
_OWN_OUTPUT = re.compile(rf"/({ID_PATTERN})/(\w{{1,99}}\.\w{{1,9}})$", re.ASCII)


class Draft:
    def __init__(self, settings: ServerSettings, folders: Folders, private: list[str]) -> None:
        self.id = str(uuid.uuid4())
        self.folder = folders.inputs(self.id)
        self.queued = False
        self._settings, self._folders, self._private = settings, folders, private
        self._files = self._bytes = 0

    @contextmanager
    def receiving(
        self, option: str, name: str | None = None
    ) -> Iterator[tuple[GivenFile, Callable[[bytes], None]]]:
        """A new file of the input `option`, and the function that adds bytes to it."""
        file = self._new_file(name)
        with (self.folder / file.stored).open("wb") as stream:

            def write(chunk: bytes) -> None:
                self._bytes += len(chunk)
                most = self._settings.file_bytes, self._settings.request_bytes
                try:
                    require_room(
                        file.name or option, stream.tell() + len(chunk), self._bytes, *most
                    )
                except InputError as error:
                    error.option = option
                    raise
                stream.write(chunk)

            yield file, write

    def upload(self, option: str, stream: BinaryIO, name: str | None = None) -> GivenFile:
        with self.receiving(option, name) as (file, write):
            while chunk := stream.read(2**20):
                write(chunk)
        return file

    def reference(self, option: str, url: str) -> GivenFile:
        """A file on the web, an output of an earlier job, or a file in an allowed folder."""
        parts = split_url(url, option, schemes=("http", "https", "file"))
        name = PurePosixPath(unquote(parts.path)).name or None
        if parts.scheme == "file":
            return self._copy(option, self._allowed_file(option, parts), name)
        # An id cannot be guessed, so whatever name the host goes by, such a file is ours.
        own = _OWN_OUTPUT.search(parts.path)
        if own and (path := self._folders.outputs(own[1]) / own[2]).is_file():
            return self._copy(option, path, name)
        return self._new_file(name, url.strip())

    def _new_file(self, name: str | None, url: str | None = None) -> GivenFile:
        self._files += 1
        limits.require_at_most(self._files, MOST_FILES, "files", "Merge some of them.")
        self.folder.mkdir(exist_ok=True, mode=0o700)
        return GivenFile(stored=f"file-{self._files}", name=name and printable(name, 200), url=url)

    def _copy(self, option: str, path: Path, name: str | None) -> GivenFile:
        with path.open("rb") as stream:
            return self.upload(option, stream, name)

    def _allowed_file(self, option: str, parts: SplitResult) -> Path:
        path = Path(os.path.realpath(unquote(parts.path).replace("\0", "")))
        allowed = any(map(path.is_relative_to, self._settings.allowed_paths))
        private = str(path).startswith(tuple(self._private))  # other jobs, and their ids
        if not allowed or private or parts.netloc not in ("", "localhost"):
            raise InputError(
                f"{option} is a file:// reference, and the server may not read that file. birdy "
                "sends one when the service's address contains 'localhost': use 127.0.0.1 there "
                "and it sends the file itself. Or have the operator add the file's folder to "
                "allowedinputpaths.",
                option,
            )
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 (never raises)
            raise InputError(
                f"{option} names {printable(PurePosixPath(parts.path).name, 200)}, which is not a "
                "file that the server can read. Check the path.",
                option,
            )
        return path
