"""The `hawk` command."""

import click

from hawk import __version__
from hawk.cli.compile import compile_kernels
from hawk.cli.example import example
from hawk.cli.run import run
from hawk.cli.schema import schema
from hawk.cli.server import start, status, stop


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hawk")
def main() -> None:
    """Find what drives a climate variable."""


for command in (run, example, schema, compile_kernels, start, stop, status):
    main.add_command(command)
