"""Run a process. Every interface comes through `run`."""

from collections.abc import Callable, Mapping
from functools import cache
from inspect import Parameter, Signature
from pkgutil import resolve_name
from typing import Any

from hawk import catalogue
from hawk.core.context import Context
from hawk.result import Result
from hawk.service.cluster.address import checked_address
from hawk.signatures import docstring


def run(
    identifier: str,
    values: Mapping[str, Any],
    context: Context | None = None,
    scheduler: str | None = None,
    terms: Mapping[str, Any] | None = None,
) -> Result:
    """With a `scheduler`, its Dask cluster computes, under the `terms` of a server's job."""
    process = catalogue.find(identifier)
    options = process.options.parse(values)
    context = context or Context()
    if scheduler in (None, ""):
        finding = resolve_name(process.method)(options, context)
    else:
        address = checked_address(scheduler)  # says so if Dask is not installed
        from hawk.service.cluster.calls import run_on_cluster

        finding = run_on_cluster(process, options, context, address, terms or {})
    return Result(process, options, finding)


@cache
def function_for(identifier: str) -> Callable[..., Result]:
    """The process as a function with keyword arguments and help: `hawk.pcmci` and the others."""
    process = catalogue.find(identifier)
    inputs = process.options.inputs()

    def function(*, scheduler: str | None = None, **values: Any) -> Result:
        return run(identifier, values, scheduler=scheduler)

    parameters = [
        Parameter(
            item.name,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if item.required else item.default,
        )
        for item in inputs
    ] + [Parameter("scheduler", Parameter.KEYWORD_ONLY, default=None)]
    function.__signature__ = Signature(parameters, return_annotation=Result)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = identifier
    function.__module__ = "hawk"  # where pickle and help() look for it
    function.__doc__ = docstring(process)
    return function
