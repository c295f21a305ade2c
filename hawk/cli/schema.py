"""`hawk schema PROCESS`: what its result.json holds."""

import json

import click

from hawk import catalogue
from hawk.report.schema import result_schema


@click.command()
@click.argument("process", type=click.Choice(catalogue.identifiers()), metavar="PROCESS")
def schema(process: str) -> None:
    """Print the JSON schema of a process's result.json."""
    click.echo(json.dumps(result_schema(catalogue.find(process)), indent=1))
