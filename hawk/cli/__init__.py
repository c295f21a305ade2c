"""The `hawk` command."""

import click

from hawk import __version__
from hawk.cli.example import example
from hawk.cli.run import run


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hawk")
def main() -> None:
    """Find what drives a climate variable."""


main.add_command(run)
main.add_command(example)
