"""A finished run, and its outputs, each made when first asked for."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hawk.context import Context
from hawk.declaration import PDF, PNG, PROVENANCE, REPORT, RESULT, Format, Output, Process
from hawk.errors import InputError
from hawk.finding import Finding
from hawk.options.base import Options
from hawk.wording import listed, suggestion
from hawk.write.documents import plain
from hawk.write.provenance import prov_json, provenance
from hawk.write.report import report_html

FORMAT_VERSION = 1


class Result:
    def __init__(self, process: Process, options: Options, finding: Finding) -> None:
        self.process = process
        self.finding = finding
        files = {item.name for item in options.inputs() if item.is_file}
        self._document = plain(
            {
                "format_version": FORMAT_VERSION,
                "process": process.identifier,
                "summary": finding.summary,
                **finding.values,
                "warnings": finding.warnings,
                "data": asdict(finding.data),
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

    def to_dict(self) -> dict[str, Any]:
        """The content of the `result` output."""
        return deepcopy(self._document)

    def get(self, identifier: str) -> Any:
        """An output as an object: a DataFrame, a Figure, an xarray Dataset, a dict or text."""
        output = self._output(identifier)
        if output == RESULT:
            return self.to_dict()
        if output == PROVENANCE:
            return prov_json(self.process, self._document)
        if output == REPORT:
            return report_html(self.process, self._document, self.finding.tables, self.to_bytes)
        if output.maker is None:
            return self.finding.tables[identifier]
        if output.maker not in self._made:
            self._made[output.maker] = self._make(output.maker, output.format)
        return self._made[output.maker]

    def to_bytes(self, identifier: str) -> bytes:
        """An output as the content of its file."""
        output = self._output(identifier)
        key = (output.maker or identifier, output.format)
        if key not in self._encoded:
            self._encoded[key] = resolve_name(output.format.encoder)(self.get(identifier))
        return self._encoded[key]

    def save(
        self,
        folder: str | PathLike[str],
        outputs: Iterable[str] | None = None,
        context: Context | None = None,
    ) -> dict[str, Path]:
        """Write every output, or the named ones, as `folder/IDENTIFIER.EXT`."""
        wanted = self.process.outputs if outputs is None else [*map(self._output, outputs)]
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = {output.identifier: Path(folder, output.file_name) for output in wanted}
        for done, (identifier, path) in enumerate(paths.items()):
            if context:
                context.report(done / len(paths), f"Writing {path.name}")
            path.write_bytes(self.to_bytes(identifier))
        return paths

    def _make(self, maker: str, file_format: Format) -> Any:
        if file_format in (PNG, PDF):
            from hawk.figures.render import draw  # matplotlib loads only for figures

            return draw(resolve_name(maker), self.finding)
        return resolve_name(maker)(self.finding)

    def _output(self, identifier: str) -> Output:
        known = {output.identifier: output for output in self.process.outputs}
        if identifier not in known:
            raise InputError(
                f"{self.process.identifier} has no output '{identifier}'."
                f"{suggestion(identifier, known)} Its outputs are {listed(known, most=40)}."
            )
        return known[identifier]
