"""`hawk compile`: fill the caches that the first job would otherwise wait for."""

from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import click

from hawk import catalogue


@click.command("compile")
def compile_kernels() -> None:
    """Compile the kernels now, by running every example, so that no job waits for that."""
    from hawk import api
    from hawk.kernels.warm import warm

    warm()
    for process in catalogue.processes():
        click.echo(f"Compiling {process.identifier}")
        with TemporaryDirectory() as folder:
            api.run(process.identifier, resolve_name(process.example)(Path(folder)))
