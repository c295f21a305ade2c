"""What `hawk run` shows on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from hawk.core.context import Context
from hawk.core.declaration import CSV
from hawk.core.wording import printable
from hawk.report.tables import readable
from hawk.result import Result

_MOST_ROWS = 30
_whole = partial(printable, most=None)  # a terminal has room for any message


@contextmanager
def progress_bar() -> Iterator[Context]:
    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    message = TextColumn("{task.description}", markup=False)
    hidden = not console.is_terminal
    with Progress(*columns, message, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task("Starting", total=1)
        yield Context(lambda done, text: bar.update(task, completed=done, description=text))


def print_finding(result: Result, output_dir: Path | None) -> None:
    # Not every locale has ± and R².
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200  # a pipe has no edge to fold names at
    console.print(_whole(result.summary), style="bold", soft_wrap=True)
    for output in result.process.outputs:
        if output.format == CSV and output.section == "finding":
            headings, rows = readable(result.get(output.identifier), _MOST_ROWS)
            columns = [Column(_whole(heading), overflow="fold") for heading in headings]
            table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
            for row in rows:
                table.add_row(*map(_whole, row))
            if rows:
                console.print(table)
    for warning in result.finding.warnings:
        console.print(f"Warning: {_whole(warning)}", style="yellow", soft_wrap=True)
    if output_dir:
        console.print(f"Outputs are in {output_dir}", soft_wrap=True)
