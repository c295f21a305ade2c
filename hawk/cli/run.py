"""`hawk run PROCESS`: one subcommand for each process, with a flag for each option."""

import atexit
import gc
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hawk import catalogue
from hawk.cli.errors import plain_errors
from hawk.service.cluster.address import SCHEDULER_HELP

if TYPE_CHECKING:
    from hawk.core.options import Input


class ProcessGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(catalogue.identifiers())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in catalogue.identifiers():
            return None
        process = catalogue.find(cmd_name)
        outputs = [output.identifier for output in process.outputs]
        return click.Command(
            cmd_name,
            short_help=process.question,
            help=f"{process.question}\n\n{process.abstract}",
            callback=partial(_run, cmd_name),
            params=[
                *map(_option, process.options.inputs()),
                click.Option(
                    ["-o", "--output-dir"],
                    type=click.Path(file_okay=False, writable=True, path_type=Path),
                    help="Write the outputs to this folder. Without it, only print the finding.",
                ),
                click.Option(
                    ["--output", "outputs"],
                    type=click.Choice(outputs),
                    metavar="NAME",
                    multiple=True,
                    help=f"Write only these outputs, out of: {', '.join(outputs)}.",
                ),
                click.Option(["--scheduler"], metavar="ADDRESS", help=SCHEDULER_HELP),
            ],
        )


@click.group(cls=ProcessGroup)
def run() -> None:
    """Run a process on local files."""
    # Searching the libraries' many objects for garbage, while they load and again at the exit,
    # would take a third of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def arguments(values: Mapping[str, Any]) -> list[str]:
    """Option values as the words of a command."""
    return [
        word
        for name, value in values.items()
        for item in (value if isinstance(value, list) else [value])
        for word in (flag(name), str(item))
    ]


def _option(item: Input) -> click.Option:
    # Values stay text here: the options check them, with the same messages in every interface.
    notes = [
        *(["required"] if item.required else []),
        *(["repeatable"] if item.repeatable else []),
        *([f"default: {item.default}"] if item.default not in (None, []) else []),
    ]
    kinds = {"boolean": "true|false", "dataset": "FILE", "document": "FILE", "string": "TEXT"}
    return click.Option(
        [flag(item.name)],
        multiple=item.repeatable,
        metavar="|".join(item.choices) or kinds.get(item.kind, item.kind.upper()),
        help=item.description + (f"  [{'; '.join(notes)}]" if notes else ""),
    )


def _run(
    identifier: str,
    output_dir: Path | None,
    outputs: tuple[str, ...],
    scheduler: str | None,
    **values: Any,
) -> None:
    from hawk import api
    from hawk.cli.display import print_finding, progress_bar
    from hawk.core.threads import thread_count
    from hawk.drawing import draw_ahead

    with plain_errors():
        if output_dir:
            output_dir.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
        with progress_bar() as context:
            given = {name: value for name, value in values.items() if value != ()}
            result = api.run(identifier, given, context, scheduler)
        if output_dir:  # after the bar, whose thread could hold a lock when the drawing forks
            wanted = outputs or [output.identifier for output in result.process.outputs]
            draw_ahead(result, wanted, thread_count())
            result.save(output_dir, wanted)
    print_finding(result, output_dir)
