"""How a process and its outputs are declared.

Code is named as 'module:function' and imported on use, so that listing the processes is light.
"""

from dataclasses import dataclass, replace
from typing import Literal

from hawk.errors import InputError
from hawk.options.base import Options
from hawk.wording import listed, suggestion


@dataclass(frozen=True)
class Format:
    extension: str
    mime_type: str
    encoder: str  # content -> bytes


JSON = Format("json", "application/json", "hawk.write.documents:json_bytes")
HTML = Format("html", "text/html", "builtins:str.encode")
CSV = Format("csv", "text/csv", "hawk.write.tables:csv_bytes")
PNG = Format("png", "image/png", "hawk.figures.render:png_bytes")
PDF = Format("pdf", "application/pdf", "hawk.figures.render:pdf_bytes")
NETCDF = Format("nc", "application/x-netcdf", "hawk.write.netcdf:netcdf_bytes")
GRAPHML = Format("graphml", "application/graphml+xml", "hawk.write.graphml:graphml_bytes")
PICKLE = Format("pkl", "application/octet-stream", "hawk.write.prototype:pickle_bytes")

# Where the report shows a figure or table. The command line prints the "finding" tables too.
Section = Literal["finding", "evidence", "skill"]


@dataclass(frozen=True)
class Output:
    identifier: str
    title: str
    format: Format
    maker: str | None = None  # Finding -> content; a table has none, it is in `Finding.tables`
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
    method: str  # (options, Context) -> Finding
    outputs: tuple[Output, ...]  # COMMON among them
    example: str  # (folder) -> options of a quick request, whose files it writes there
    assumptions: tuple[str, ...]
    citations: tuple[str, ...]
    # Whether a server may load and run it before forking jobs. JAX does not survive a fork.
    preload: bool = False
    # Whether its work goes through `Context.spread`. A cluster then gets the chunks, not the job.
    spreads: bool = False

    def output(self, identifier: str) -> Output:
        known = {output.identifier: output for output in self.outputs}
        if identifier not in known:
            raise InputError(
                f"{self.identifier} has no output '{identifier}'.{suggestion(identifier, known)} "
                f"Its outputs are {listed(known, most=40)}.",
                identifier,
            )
        return known[identifier]
