"""Hawk finds what drives a climate variable.

Each process is a function of this module::

    result = hawk.pcmci(dataset_train="basin.csv", target_column_name="flow")
    print(result.summary)
    result.save("out")
"""

from importlib import import_module
from typing import Any

from hawk.core.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "__version__"]


def __getattr__(name: str) -> Any:
    # Looked up on first use, so that `import hawk` loads nothing heavy.
    if name == "Result":
        return import_module("hawk.result").Result
    if name in import_module("hawk.catalogue").identifiers():
        return import_module("hawk.api").function_for(name)
    raise AttributeError(f"module 'hawk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "Result", *import_module("hawk.catalogue").identifiers()]
