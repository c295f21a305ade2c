"""The report: one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hawk.core.declaration import CSV, Output, Process
from hawk.core.finding import Finding
from hawk.core.wording import counted, listed
from hawk.report.tables import readable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 40
_MOST_COLUMNS = 12  # what a printed page holds
_MOST_PAIRS = 8
_UNSETTLED = {
    "undirected": "The data cannot tell which is the cause between {pairs}. The two move together "
    "within one time step, and either direction fits equally well. Knowledge of the physics, or "
    "data with shorter steps, can settle it.",
    "conflicting": "The tests point both ways between {pairs}. The two are related, but take "
    "neither as the cause: a common driver may be missing from the data, or each may feed back on "
    "the other within one time step.",
}


def report_html(
    process: Process,
    result: dict[str, Any],
    finding: Finding,
    file_content: Callable[[str], bytes],
) -> str:
    figure_numbers, table_numbers = count(1), count(1)

    def block(output: Output) -> dict[str, Any]:
        if output.format == CSV:
            content = _table(finding.tables[output.identifier])
            return {"output": output, "number": next(table_numbers), **content}
        png = b64encode(file_content(output.identifier)).decode()
        return {"output": output, "number": next(figure_numbers), "png": png}

    empty = [*finding.empty, *(name for name, table in finding.tables.items() if not len(table))]
    shown = [output for output in process.outputs if output.identifier not in empty]
    sections = {
        section: [block(output) for output in shown if output.section == section]
        for section in ("finding", "evidence", "skill")
    }
    titles = {item.name: item.title for item in process.options.inputs()}
    template = templates("hawk.report").get_template("report.html")
    return template.render(process=process, result=result, titles=titles, **sections)


def _table(table: pd.DataFrame) -> dict[str, Any]:
    part = table.iloc[:, :_MOST_COLUMNS]
    headings, rows = readable(part, _MOST_ROWS)
    sizes = zip((len(rows), len(headings)), table.shape, ("rows", "columns"), strict=True)
    return {
        "headings": headings,
        "rows": rows,
        "numeric": [dtype.kind in "fiu" for dtype in part.dtypes],
        "cut": [f"{some} of {every:,} {what}" for some, every, what in sizes if some < every],
        "unsettled": _unsettled(table),
    }


def _unsettled(table: pd.DataFrame) -> dict[str, str]:
    """For a table of links, what each kind that has no direction means for these variables."""
    if not {"source", "target", "type"} <= set(table.columns):
        return {}
    sentences = {}
    for kind, sentence in _UNSETTLED.items():
        links = table.loc[table["type"] == kind, ["source", "target"]].drop_duplicates()
        pairs = [f"{one} and {other}" for one, other in links.itertuples(index=False)]
        if len(pairs) > _MOST_PAIRS:
            pairs[_MOST_PAIRS:] = [counted(len(pairs) - _MOST_PAIRS, "more pair")]
        if pairs:
            sentences[kind] = sentence.format(pairs=", or between ".join(pairs))
    return sentences


@cache
def templates(package: str) -> Environment:
    """A package's HTML templates. They escape every value, and fail on a name they lack."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, listed=listed)
    return environment
