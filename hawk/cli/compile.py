"""`hawk compile`: fill the caches that the first job would otherwise wait for."""

import click

from hawk import catalogue


@click.command("compile")
def compile_kernels() -> None:
    """Compile the kernels now, by running every example, so that no job waits for that."""
    from hawk.service.jobs.preload import rehearse
    from hawk.stats.kernels.warm import warm

    warm()
    for process in catalogue.processes():
        click.echo(f"Compiling {process.identifier}")
        rehearse(process)
