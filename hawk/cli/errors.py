"""Errors as one line and an exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from hawk.core.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
