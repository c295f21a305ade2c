"""How a process and its outputs are declared.

A declaration only names its code, which is imported on use, so that listing the processes is light.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Literal

from hawk.core.errors import InputError
from hawk.core.options import Options
from hawk.core.wording import listed, suggestion


@dataclass(frozen=True)
class Format:
    extension: str
    mime_type: str
    encoder: str  # content -> bytes


JSON = Format("json", "application/json", "hawk.report.documents:json_bytes")
HTML = Format("html", "text/html", "builtins:str.encode")
CSV = Format("csv", "text/csv", "hawk.report.tables:csv_bytes")
PNG = Format("png", "image/png", "hawk.plotting.render:png_bytes")
PDF = Format("pdf", "application/pdf", "hawk.plotting.render:pdf_bytes")
NETCDF = Format("nc", "application/x-netcdf", "hawk.report.netcdf:netcdf_bytes")
GRAPHML = Format("graphml", "application/graphml+xml", "hawk.graph.graphml:graphml_bytes")
PICKLE = Format("pkl", "application/octet-stream", "hawk.report.pickles:pickle_bytes")

# Where the report shows a figure or table. The command line prints the "finding" tables too.
Section = Literal["finding", "evidence", "skill"]


@dataclass(frozen=True)
class Output:
    identifier: str
    title: str
    format: Format
    # A function of the Finding, in the process's `figures` or `outputs`. Tables are in the Finding.
    maker: str | None = None
    caption: str = ""  # how to read it
    section: Section | None = None

    @property
    def file_name(self) -> str:
        return f"{self.identifier}.{self.format.extension}"

    @property
    def content(self) -> tuple[str, Format]:
        """The same for outputs whose files are the same, as a figure's and its preview's."""
        return self.maker or self.identifier, self.format


RESULT = Output("result", "Result", JSON, caption="The finding and every number behind it.")
REPORT = Output("report", "Report", HTML, caption="One self-contained page to read and forward.")
PROVENANCE = Output("provenance", "Provenance", JSON, caption="This run as W3C PROV-JSON.")
COMMON = (RESULT, REPORT, PROVENANCE)


def table(identifier: str, title: str, caption: str, section: Section | None = None) -> Output:
    return Output(identifier, title, CSV, None, caption, section)


def figure(
    identifier: str, title: str, maker: str, caption: str, section: Section = "evidence"
) -> tuple[Output, ...]:
    """One figure as PNG and as PDF. The figure of the finding is the `preview` as well."""
    png = Output(identifier, title, PNG, maker, caption, section)
    pdf = Output(f"{identifier}_pdf", f"{title} (PDF)", PDF, maker, caption)
    preview = replace(png, identifier="preview", title="Preview", section=None)
    return (png, pdf, preview) if section == "finding" else (png, pdf)


@dataclass(frozen=True)
class Process:
    identifier: str
    title: str
    question: str  # what a scientist would ask
    abstract: str
    options: type[Options]
    outputs: tuple[Output, ...]  # COMMON among them
    example: str  # (folder) -> options of a quick request, whose files it writes there
    assumptions: tuple[str, ...]
    citations: tuple[str, ...]
    # Whether a server may load and run it before forking jobs. JAX does not survive a fork.
    preload: bool = False
    # Whether its work goes through `Context.spread`. A cluster then gets the chunks, not the job.
    spreads: bool = False

    @property
    def method(self) -> str:
        """Where to find the function from options and a Context to a Finding."""
        return f"hawk.processes.{self.identifier}.method:run"

    @property
    def answer_name(self) -> str:
        """The class in the process's `result` module that its Finding holds."""
        return f"{self.identifier.title().replace('_', '')}Answer"

    def maker_of(self, output: Output) -> Callable[[Any], Any]:
        module = "figures" if output.format in (PNG, PDF) else "outputs"
        return getattr(
            import_module(f"hawk.processes.{self.identifier}.{module}"), str(output.maker)
        )

    def output(self, identifier: str) -> Output:
        known = {output.identifier: output for output in self.outputs}
        if identifier not in known:
            raise InputError(
                f"{self.identifier} has no output '{identifier}'.{suggestion(identifier, known)} "
                f"Its outputs are {listed(known, most=40)}.",
                identifier,
            )
        return known[identifier]
