"""The page as HTML. Its links are all relative, so it works under any proxy's prefix."""

from pathlib import Path
from typing import Any

from werkzeug import Response

from hawk import __version__, catalogue
from hawk.core.declaration import Output, Process
from hawk.core.wording import duration, megabytes
from hawk.data.options import SeriesOptions
from hawk.report.page import templates
from hawk.service.jobs.queue import Queue
from hawk.service.jobs.table import Job
from hawk.service.web.calls import calls, local_paths
from hawk.service.web.form import fields

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'none'; base-uri 'none'"
)
_GROUPS = {"png": "Figures", "pdf": "Figures", "csv": "Tables"}


def page(
    queue: Queue, process: Process, wps: str, job: Job | None = None, missing: str = ""
) -> Response:
    """The form of a process, filled from `job` if there is one. `missing` tells of a dead link."""
    content: dict[str, Any] = {"job": job, "fields": fields(process, {})}
    if job:
        paths = local_paths(job.spec)
        content |= {
            "fields": fields(process, job.spec.values | paths),
            "paths": [path for own in paths.values() for path in own],
            "calls": calls(process, job.spec, wps),
            "outputs": [output.identifier for output in queue.outputs(job)],
            "downloads": _downloads(queue.outputs(job)),
        }
    template = templates("hawk.service.web").get_template("page.html")
    html = template.render(
        content,
        processes=sorted(catalogue.processes(), key=_is_not_about_series),
        process=process,
        missing=missing,
        file_bytes=queue.settings.file_bytes,
        file_limit=megabytes(queue.settings.file_bytes),
        retention=duration(queue.settings.retention),
        version=__version__,
    )
    headers = {"Content-Security-Policy": _POLICY}
    return Response(html, 404 if missing else 200, headers, mimetype="text/html")


def _is_not_about_series(process: Process) -> bool:
    """Most visitors bring time series, so those questions are listed first."""
    return not issubclass(process.options, SeriesOptions)


def _downloads(files: dict[Output, Path]) -> dict[str, list[list[Output]]]:
    """The outputs by kind. Those that are one figure in several formats share a row."""
    groups: dict[str, dict[str, dict[str, Output]]] = {"Figures": {}, "Tables": {}, "Files": {}}
    for output in files:
        extension = output.format.extension
        row = groups[_GROUPS.get(extension, "Files")].setdefault(
            output.maker or output.identifier, {}
        )
        row.setdefault(extension, output)
    return {
        name: [[row[key] for key in sorted(row, reverse=True)] for row in rows.values()]
        for name, rows in groups.items()
        if rows
    }
