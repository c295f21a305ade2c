"""The processes. Each package in `hawk.processes` declares one, under its identifier."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

import hawk.processes
from hawk.core.errors import InputError
from hawk.core.wording import listed, suggestion

if TYPE_CHECKING:
    from hawk.core.declaration import Process


@cache
def identifiers() -> tuple[str, ...]:
    names = [module.name for module in iter_modules(hawk.processes.__path__)]
    # `causal` leads: it is the one that most people want.
    return tuple(sorted(names, key=lambda name: (name != "causal", name)))


def find(identifier: str) -> Process:
    if identifier not in identifiers():
        raise InputError(
            f"There is no process '{identifier}'.{suggestion(identifier, identifiers())} "
            f"The processes are {listed(identifiers())}."
        )
    return import_module(f"hawk.processes.{identifier}").PROCESS


def processes() -> list[Process]:
    return [find(identifier) for identifier in identifiers()]
