"""What a job is asked to do, and how it can end. All of it is plain JSON."""

import sys
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from hawk.core.files import File
from hawk.core.options import Options

# The internal jobs, which only the web page starts. Job tables hold them under these names.
COLUMNS_JOB, EXAMPLE_JOB = "_columns", "_example"


class GivenFile(BaseModel):
    stored: str  # its name in the job's folder of inputs
    name: str | None = None  # the user's name for it; inline data has none
    url: str | None = None  # where the job is to fetch it from, if it is not stored yet


class Spec(BaseModel):
    process: str  # or the name of an internal job
    values: dict[str, list[str]]
    files: dict[str, list[GivenFile]]
    outputs: list[str]

    @property
    def is_internal(self) -> bool:
        return self.process in (COLUMNS_JOB, EXAMPLE_JOB)

    def located(self, name: str, folder: Path) -> list[File]:
        """The files of one input, as the readers take them."""
        given = self.files[name]
        return [
            File(
                folder / file.stored,
                file.name or (f"{name} (file {position})" if len(given) > 1 else name),
                PurePosixPath((file.name or f"series_{position}").removesuffix(".gz")).stem,
            )
            for position, file in enumerate(given, 1)
        ]

    def arguments(self, options: type[Options], folder: Path) -> dict[str, Any]:
        """The values for `hawk.api.run`."""
        repeatable = {item.name for item in options.inputs() if item.repeatable}
        lists = self.values | {name: self.located(name, folder) for name in self.files}
        return {name: items if name in repeatable else items[0] for name, items in lists.items()}


class Limits(BaseModel):
    seconds: float = sys.maxsize
    memory_bytes: int = sys.maxsize
    file_bytes: int = sys.maxsize
    total_bytes: int = sys.maxsize
    fetch_seconds: float = 0
    allowed_hosts: list[str] = []


class Run(BaseModel):
    """Work for one process. Both folders exist, on the machine of the engine that is given it.

    A bare run answers the call in its inputs. Only a Dask worker makes one.
    """

    job_id: str = "of the library"
    limits: Limits = Limits()
    inputs: Path
    outputs: Path


class JobTask(Run):
    """One run of a job."""

    spec: Spec
    scheduler: str | None = None  # of the Dask cluster that is to compute it


def parse_run(fields: dict[str, Any]) -> Run:
    return (JobTask if "spec" in fields else Run).model_validate(fields)


class Failure(BaseModel):
    message: str  # for the client
    cause: Literal["input", "size", "storage", "other"] = "other"
    option: str | None = None
    details: str = ""  # for the log only


DISK_FULL = Failure(
    message="The server's disk is full, so nothing was saved. Tell its operator, and send the "
    "request again later.",
    cause="storage",
)
