"""The report: one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from hawk.declaration import CSV, Output, Process
from hawk.write.tables import readable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 40


def report_html(
    process: Process,
    result: dict[str, Any],
    tables: dict[str, "pd.DataFrame"],
    file_content: Callable[[str], bytes],
) -> str:
    def block(output: Output) -> dict[str, Any]:
        if output.format != CSV:
            return {"output": output, "png": b64encode(file_content(output.identifier)).decode()}
        table = tables[output.identifier]
        headings, rows = readable(table, _MOST_ROWS)
        return {"output": output, "headings": headings, "rows": rows, "total": len(table)}

    sections = {
        section: [block(output) for output in process.outputs if output.section == section]
        for section in ("finding", "evidence", "skill")
    }
    return _template().render(process=process, result=result, **sections)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("hawk"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")
