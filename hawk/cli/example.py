"""`hawk example PROCESS FOLDER`: data to try a process on."""

import shlex
from pathlib import Path
from pkgutil import resolve_name

import click

from hawk import catalogue
from hawk.cli.errors import plain_errors
from hawk.cli.run import arguments


@click.command()
@click.argument("process", type=click.Choice(catalogue.identifiers()), metavar="PROCESS")
@click.argument("folder", type=click.Path(file_okay=False, writable=True, path_type=Path))
def example(process: str, folder: Path) -> None:
    """Write example data with a known answer, and print the command that analyses them."""
    with plain_errors():
        folder.mkdir(parents=True, exist_ok=True)
        values = resolve_name(catalogue.find(process).example)(folder)
    words = arguments(values | {"output_dir": folder / "outputs"})
    click.echo(shlex.join(["hawk", "run", process, *words]))
