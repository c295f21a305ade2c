"""A finished run, and its outputs, each made when first asked for."""

from collections.abc import Iterable
from copy import deepcopy
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hawk.core.context import Context
from hawk.core.declaration import PDF, PNG, PROVENANCE, REPORT, RESULT, Format, Output, Process
from hawk.core.finding import Finding
from hawk.core.options import Options
from hawk.report.documents import plain
from hawk.report.page import report_html
from hawk.report.provenance import prov_json, provenance

FORMAT_VERSION = 1


class Result[Answer]:
    """A finished run: its answer, and its outputs."""

    def __init__(self, process: Process, options: Options, finding: Finding[Answer, Any]) -> None:
        self.process = process
        self.finding = finding
        files = {item.name for item in options.inputs() if item.is_file}
        self._document = plain(
            {
                "format_version": FORMAT_VERSION,
                "process": process.identifier,
                "summary": finding.summary,
                **plain(finding.answer),
                "warnings": finding.warnings,
                "data": finding.data,
                "options": options.model_dump(exclude=files) | finding.resolved,
                "provenance": provenance(options),
            }
        )
        # By maker, since one figure serves several outputs.
        self._made: dict[str, Any] = {}
        self._encoded: dict[tuple[str, Format], bytes] = {}

    def __repr__(self) -> str:
        return f"<Result of {self.process.identifier}: {self.summary}>"

    @property
    def summary(self) -> str:
        """The finding in plain words."""
        return self.finding.summary

    @property
    def answer(self) -> Answer:
        """The process's own keys of `to_dict()`, as a typed and frozen object."""
        return self.finding.answer

    def to_dict(self) -> dict[str, Any]:
        """The content of the `result` output."""
        return deepcopy(self._document)

    def get(self, identifier: str) -> Any:
        """An output as an object: a DataFrame, a Figure, an xarray Dataset, a dict or text."""
        output = self.process.output(identifier)
        if output == RESULT:
            return self.to_dict()
        if output == PROVENANCE:
            return prov_json(self.process, self._document)
        if output == REPORT:
            return report_html(self.process, self._document, self.finding, self.to_bytes)
        if output.maker is None:
            return self.finding.tables[identifier]
        if output.maker not in self._made:
            self._made[output.maker] = self._make(output)
        return self._made[output.maker]

    def to_bytes(self, identifier: str) -> bytes:
        """An output as the content of its file."""
        output = self.process.output(identifier)
        if output.content not in self._encoded:
            self.keep(identifier, resolve_name(output.format.encoder)(self.get(identifier)))
        return self._encoded[output.content]

    def keep(self, identifier: str, content: bytes) -> None:
        """Take this as an output's file, so that it is not made again."""
        self._encoded[self.process.output(identifier).content] = content

    def save(
        self,
        folder: str | PathLike[str],
        outputs: Iterable[str] | None = None,
        context: Context | None = None,
    ) -> dict[str, Path]:
        """Write every output, or the named ones, as `folder/IDENTIFIER.EXT`."""
        wanted = self.process.outputs if outputs is None else [*map(self.process.output, outputs)]
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = {output.identifier: Path(folder, output.file_name) for output in wanted}
        for done, (identifier, path) in enumerate(paths.items()):
            if context:
                context.report(done / len(paths), f"Writing {path.name}")
            path.write_bytes(self.to_bytes(identifier))
        return paths

    def _make(self, output: Output) -> Any:
        maker = self.process.maker_of(output)
        if output.format in (PNG, PDF):
            from hawk.plotting.render import draw  # matplotlib loads only for figures

            return draw(maker, self.finding)
        return maker(self.finding)
