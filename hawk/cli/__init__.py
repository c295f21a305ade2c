"""The `hawk` command."""

import atexit
import gc

import click

from hawk import __version__
from hawk.cli.compile import compile_kernels
from hawk.cli.example import example
from hawk.cli.run import run
from hawk.cli.server import start, status, stop


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hawk")
def main() -> None:
    """Find what drives a climate variable."""
    # Searching the libraries' many objects for garbage, while they load and again at the exit,
    # would take a third of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


for command in (run, example, compile_kernels, start, stop, status):
    main.add_command(command)
