"""Draw a result's figures on several cores. Drawing holds the GIL, so that takes processes."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hawk.core.declaration import PDF, PNG, REPORT
from hawk.core.parent_exit import kill_on_parent_exit
from hawk.result import Result


def draw_ahead(result: Result, wanted: Sequence[str], cores: int) -> None:
    """Have the figures that the `wanted` outputs need ready to be saved.

    This forks, so it is for processes that are Hawk's own: a job and the command.
    """
    by_maker: dict[str | None, list[str]] = {}
    for output in result.process.outputs:
        is_shown = output.section and output.identifier not in result.finding.empty
        in_report = is_shown and REPORT.identifier in wanted
        if output.format in (PNG, PDF) and (output.identifier in wanted or in_report):
            by_maker.setdefault(output.maker, []).append(output.identifier)
    helpers = min(cores, len(by_maker)) - 1
    if helpers < 1 or "jax" in sys.modules:  # JAX does not survive a fork
        return
    with TemporaryDirectory() as name:

        def draw() -> None:
            for number, identifiers in enumerate(by_maker.values()):
                try:
                    Path(name, str(number)).mkdir()  # whoever is first takes this figure
                except FileExistsError:
                    continue
                for identifier in identifiers:
                    Path(name, str(number), identifier).write_bytes(result.to_bytes(identifier))

        waits = [_in_child(draw) for _ in range(helpers)]
        draw()
        succeeded = [wait() for wait in waits]
        # If a helper failed, saving draws its figures again and meets the error itself.
        for path in Path(name).glob("*/*") if all(succeeded) else ():
            result.keep(path.name, path.read_bytes())


def _in_child(action: Callable[[], None]) -> Callable[[], bool]:
    """Start `action`, and return the function that waits and tells whether it succeeded."""
    read_end, write_end = os.pipe()  # both stay open until this process ends
    if child := os.fork():
        return lambda: os.waitpid(child, 0)[1] == 0
    try:
        kill_on_parent_exit(read_end, os.getpid())
        os.close(write_end)
        action()
        os._exit(0)
    finally:
        os._exit(1)
