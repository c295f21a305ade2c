"""A process that does as it is told, for tests of the queue."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Literal

from pydantic import Field

from hawk.core.declaration import COMMON, Format, Output, Process
from hawk.core.errors import InputError
from hawk.core.files import Document, Source
from hawk.core.finding import DataRecord, Finding
from hawk.core.options import Options
from hawk.core.threads import thread_count

Action = Literal["echo", "hold", "spin", "allocate", "fill", "refuse", "break", "exit", "afford"]


def field(default, **rules):
    return Field(default=default, title="Probe", description="For tests.", **rules)


class ProbeOptions(Options):
    dataset_train: list[Source] = field([])
    document: Document | None = field(None)
    action: Action = field("echo")
    text: str = field("")
    words: list[str] = field([])
    flag: bool = field(True)
    seconds: float = field(0, ge=0, le=60)
    megabytes: int = field(0, ge=0, le=500)


def note(event, options):
    """Add to the diary in the server's directory, which tells tests what really ran."""
    with Path(os.environ["PROBE_FOLDER"], "diary").open("a") as diary:
        diary.write(json.dumps({"event": event, "text": options.text, "pid": os.getpid()}) + "\n")


def hold(options, context):
    """Wait until the test opens this job's gate, or the gate for all."""
    gates = [Path(os.environ["PROBE_FOLDER"], f"gate-{name}") for name in (options.text, "all")]
    context.report(0.5, "Holding")
    deadline = time.monotonic() + 120
    while not any(map(Path.exists, gates)) and time.monotonic() < deadline:
        time.sleep(0.01)


def run(options, context):
    note("start", options)
    files = [*options.dataset_train, *filter(None, [options.document])]
    time.sleep(options.seconds)
    match options.action:
        case "hold" | "fill":
            hold(options, context)
        case "spin":  # some twenty seconds in which no Python code runs, and the GIL is held
            sum(range(2 * 10**9))
        case "allocate":
            ballast = b"x" * (options.megabytes * 2**20)
            hold(options, context)
            del ballast
        case "refuse":
            raise InputError(options.text + "".join(f" {file.path}" for file in files), "text")
        case "break":
            raise KeyError(f"secret in {Path.cwd()}")
        case "exit":
            os._exit(7)
        case "afford":
            context.afford(10**6, "Use fewer lags.")
    values = {
        "files": [[file.label, file.stem, file.path.stat().st_size] for file in files],
        "threads": thread_count(),
        "modules": sorted({name.partition(".")[0] for name in sys.modules}),
    }
    note("end", options)
    return Finding(options.text or "Done.", values, DataRecord([], 0, 0), details=(options, files))


def echo(finding):
    options, files = finding.details
    note("echo", options)
    padding = bytes(options.megabytes * 2**20) if options.action == "fill" else b""
    return b"".join(file.path.read_bytes() for file in files) + padding


def example(folder):
    return {"action": os.environ["PROBE_PRELOAD"], "text": "rehearsal"}


BYTES = Format("bin", "application/octet-stream", "builtins:bytes")
PROCESS = Process(
    identifier="probe",
    title="Probe",
    question="Does the queue work?",
    abstract="It sleeps, allocates, fails or echoes.",
    options=ProbeOptions,
    outputs=(*COMMON, Output("echo", "The files", BYTES, "echo")),
    example=f"{__name__}:example",
    assumptions=(),
    citations=(),
    preload="PROBE_PRELOAD" in os.environ,
)
