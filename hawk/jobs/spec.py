"""What a job is asked to do, and how it can end. All of it is plain JSON."""

from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from hawk import catalogue
from hawk.options.files import File


class GivenFile(BaseModel):
    stored: str  # its name in the job's folder of inputs
    name: str | None = None  # the user's name for it; inline data has none
    url: str | None = None  # where the job is to fetch it from, if it is not stored yet


class Spec(BaseModel):
    process: str
    values: dict[str, list[str]]
    files: dict[str, list[GivenFile]]
    outputs: list[str]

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

    def arguments(self, folder: Path) -> dict[str, Any]:
        """The values for `hawk.api.run`."""
        inputs = catalogue.find(self.process).options.inputs()
        repeatable = {item.name for item in inputs if item.repeatable}
        lists = self.values | {name: self.located(name, folder) for name in self.files}
        return {name: items if name in repeatable else items[0] for name, items in lists.items()}


class Limits(BaseModel):
    seconds: float
    memory_bytes: int
    file_bytes: int
    total_bytes: int
    fetch_seconds: float
    allowed_hosts: list[str]


class Task(BaseModel):
    """One run of a job. Both folders exist, on the machine of the engine that is given it."""

    job_id: str
    spec: Spec
    limits: Limits
    inputs: Path
    outputs: Path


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
