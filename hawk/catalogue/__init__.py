"""The processes. Each public module here declares one as `PROCESS`, under its identifier."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from hawk.errors import InputError
from hawk.wording import listed, suggestion

if TYPE_CHECKING:
    from hawk.declaration import Process

# Errands of the web page. They run as jobs, under the same limits, and are listed nowhere.
ERRANDS = ("_columns", "_example")


@cache
def identifiers() -> tuple[str, ...]:
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    # `causal` leads: it is the one that most people want.
    return tuple(sorted(names, key=lambda name: (name != "causal", name)))


def find(identifier: str) -> Process:
    if identifier not in (*identifiers(), *ERRANDS):
        raise InputError(
            f"There is no process '{identifier}'.{suggestion(identifier, identifiers())} "
            f"The processes are {listed(identifiers())}."
        )
    return import_module(f"{__name__}.{identifier}").PROCESS


def processes() -> list[Process]:
    return [find(identifier) for identifier in identifiers()]
