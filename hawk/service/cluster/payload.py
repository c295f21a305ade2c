"""What travels to a worker and back. None of it is of Hawk's types: the scheduler has no Hawk."""

from pathlib import Path
from typing import Any, Literal, TypedDict

type Files = dict[str, Any]  # by name: bytes, or an array of them


class TaskPayload(TypedDict):
    task: dict[str, Any]  # the fields of a `JobTask`, or of a `Run` for a pickled call
    files: Files


class TaskReply(TypedDict):
    kind: Literal["summary", "failure", "interrupted"]
    content: Any
    files: Files


def files_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def unpack(files: Files, folder: Path) -> None:
    for name, content in files.items():
        (folder / Path(name).name).write_bytes(content)
