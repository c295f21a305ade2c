"""Every process through Python, the command line and WPS, beside its fastest peer.

Python's time is that of the result alone in a warm process, like the peer's. The command and the
warm server make every output, and the shares of the time are those of the command.
"""

import json
import multiprocessing
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import requests
import xarray as xr
from birdy import WPSClient

import hawk
from benchmarks import cases
from benchmarks.measuring import jobs_of, peak_memory, print_table, seconds, timed
from benchmarks.stages import STAGES
from hawk import catalogue
from hawk.cli.run import arguments
from tests.live import Server

SIZES = {"usual": (1, 1), "rows × 10": (10, 1), "variables × 10": (1, 10)}
PATIENCE = 30  # seconds, for a peer


def on_disk(value, stem):
    """An option's value, with its data written to files."""
    match value:
        case list():
            return [on_disk(item, Path(f"{stem}{at}")) for at, item in enumerate(value)]
        case pd.DataFrame():
            value.to_csv(path := stem.with_suffix(".csv"), index=bool(value.index.name))
        case xr.Dataset():
            value.to_netcdf(path := stem.with_suffix(".nc"))
        case dict():
            (path := stem.with_suffix(".json")).write_text(json.dumps(value))
        case _:
            return value
    return path


def by_command(name, request, folder):
    """Seconds, megabytes, and seconds by stage."""
    record = folder / "stages.json"
    words = ["run", name, *arguments(request), "--output-dir", folder / "outputs"]
    command = [sys.executable, "-m", "benchmarks.stages", record, *words]
    child = psutil.Popen(command, stdout=subprocess.DEVNULL)
    with peak_memory(lambda: [child]) as peak:
        status, spent = timed(child.wait)
    assert not status, name
    stages = dict.fromkeys(STAGES, 0) | json.loads(record.read_text())
    stages["Start-up"] += spent - sum(stages.values())  # the interpreter's own start and exit
    return spent, peak(), stages


def by_server(server, name, request):
    call = getattr(WPSClient(server.url, processes=name), name)
    with peak_memory(lambda: jobs_of(server)) as peak:
        spent = timed(lambda: [requests.get(url).content for url in call(**request).get()])[1]
    return spent, peak()


def _time_peer(name, size, answer):
    peer = getattr(cases, name)(*size)[1]
    answer.send("ready")
    answer.send(timed(peer)[1])


def against_peer(name, size, ours):
    spawning = multiprocessing.get_context("spawn")
    answers, answer = spawning.Pipe(duplex=False)
    child = spawning.Process(target=_time_peer, args=(name, size, answer))
    child.start()
    answer.close()
    answers.recv()
    theirs, over = (answers.recv(), "") if answers.poll(PATIENCE) else (PATIENCE, "over ")
    child.kill()
    return f"{over}{seconds(theirs)}, {over}{theirs / ours:.0f}×"


def measured(server, name, size_name):
    size = SIZES[size_name]
    values, peer = getattr(cases, name)(*size)
    with TemporaryDirectory() as place:
        request = {key: on_disk(value, Path(place, key)) for key, value in values.items()}
        # The first run at the usual size loads the libraries and fills the caches.
        direct = timed(lambda: getattr(hawk, name)(**request), 2 if size == (1, 1) else 1)[1]
        command, command_peak, stages = by_command(name, request, Path(place))
        served, served_peak = by_server(server, name, request)
    return (
        f"`{name}`, {size_name}",
        against_peer(name, size, direct) if peer else "–",
        seconds(direct),
        f"{seconds(served)}, {served_peak} MB",
        f"{seconds(command)}, {command_peak} MB",
        " / ".join(f"{100 * stages[stage] / command:.0f}" for stage in STAGES),
    )


def main(*names):
    headings = ["Work", "Peer, ratio", "Python", "WPS", "Command", f"% {' / '.join(STAGES)}"]
    with TemporaryDirectory() as folder, Server(folder) as server:
        rows = (
            measured(server, name, size)
            for name in names or catalogue.identifiers()
            for size in SIZES
        )
        print_table(headings, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
