"""What the page asks of the server. All work goes through the queue."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from werkzeug import Request, Response
from werkzeug.exceptions import NotFound, RequestEntityTooLarge
from werkzeug.routing import Rule
from werkzeug.utils import redirect, send_file, send_from_directory

from hawk import catalogue
from hawk.core.declaration import RESULT, Process
from hawk.core.errors import InputError
from hawk.core.options import Options
from hawk.core.wording import duration, megabytes
from hawk.data.options import SeriesOptions
from hawk.service.jobs.queue import Queue, checked_spec
from hawk.service.jobs.refusals import Busy, failure_from
from hawk.service.jobs.spec import COLUMNS_JOB, EXAMPLE_JOB, Spec
from hawk.service.jobs.table import Job
from hawk.service.web.form import submitted
from hawk.service.web.page import page
from hawk.service.wps.documents import ServiceLinks

_STATIC = Path(__file__).with_name("static")


class WebPage:
    def __init__(self, queue: Queue, links: Callable[[Request], ServiceLinks]) -> None:
        self._queue, self._links = queue, links
        self._examples: dict[str, dict[str, Any]] = {}
        actions = {"run": self._run, "columns": self._columns, "example": self._example}
        self.rules = [
            Rule("/", endpoint=self._page, methods=["GET"]),
            Rule("/web/static/<name>", endpoint=_static, methods=["GET"]),
            Rule("/web/outputs/<job_id>.zip", endpoint=self._archive, methods=["GET"]),
            *(
                Rule(f"/web/{name}/<identifier>", endpoint=self._as_json(action), methods=["POST"])
                for name, action in actions.items()
            ),
        ]

    def _page(self, request: Request) -> Response:
        if not request.environ.get("PATH_INFO"):  # relative links need the closing slash
            return redirect(f"{request.root_url}?{request.query_string.decode('latin-1')}")
        known, wps = catalogue.identifiers(), self._links(request).wps
        wanted, missing = request.args.get("process", known[0]), ""
        if "job" in request.args:
            job = self._queue.get(request.args["job"])
            if job and job.spec.process in known:
                return page(self._queue, catalogue.find(job.spec.process), wps, job)
            kept = duration(self._queue.settings.retention)
            missing = f"There is no run at this address. Runs are removed {kept} after they end."
        if wanted not in known:
            wanted, missing = known[0], "This server has no such process. Choose a question."
        return page(self._queue, catalogue.find(wanted), wps, missing=missing)

    def _run(self, request: Request, process: Process) -> dict[str, Any]:
        with self._queue.draft() as draft:
            inputs = submitted(request, process, draft)
            return {"id": self._queue.submit(draft, process.identifier, inputs).id}

    def _columns(self, request: Request, process: Process) -> dict[str, Any]:
        with self._queue.draft() as draft:
            inputs = submitted(request, process, draft)
            spec = checked_spec(COLUMNS_JOB, Options, inputs, [RESULT], draft.folder)
            spec.values["as_series"] = [str(issubclass(process.options, SeriesOptions))]
            job = self._queue.enqueue(draft, spec)
        return self._answer_of(job, request)

    def _example(self, request: Request, process: Process) -> dict[str, Any]:
        if process.identifier not in self._examples:
            values = {"process": [process.identifier]}
            spec = Spec(process=EXAMPLE_JOB, values=values, files={}, outputs=[RESULT.identifier])
            with self._queue.draft() as draft:
                job = self._queue.enqueue(draft, spec)
            self._examples[process.identifier] = self._answer_of(job, request)
        return self._examples[process.identifier]

    def _answer_of(self, internal_job: Job, request: Request) -> dict[str, Any]:
        hung_up = request.environ.get("waitress.client_disconnected", lambda: False)
        try:
            job = self._queue.wait(internal_job, hung_up)
        except Busy:  # its advice is for WPS clients
            reason = self._queue.health()["reason"] or "The server is busy."
            raise Busy(f"{reason} Try again in a few minutes.") from None
        if not job.finished:
            raise Busy("The server is stopping. Try again when it is back.")
        if job.state == "failed":
            raise InputError(job.message, job.option)
        [path] = self._queue.outputs(job).values()
        return json.loads(path.read_bytes())

    def _archive(self, request: Request, job_id: str) -> Response:
        job = self._queue.get(job_id)
        if not job or not (paths := self._queue.outputs(job).values()):
            raise NotFound("This job has no outputs.")
        stream = TemporaryFile()  # noqa: SIM115 (the response closes it)
        with ZipFile(stream, "w") as archive:
            for path in paths:
                archive.write(path, path.name)
        stream.seek(0)
        name = f"hawk-{job.spec.process}-{job.id[:8]}.zip"
        return send_file(stream, request.environ, as_attachment=True, download_name=name)

    def _as_json(self, action: Callable[[Request, Process], Any]) -> Callable[..., Response]:
        """An endpoint whose refusal is a `message`, with the `option` that it belongs beside."""

        def endpoint(request: Request, identifier: str) -> Response:
            if identifier not in catalogue.identifiers():
                raise NotFound("There is no such process.")
            try:
                content, status = action(request, catalogue.find(identifier)), 200
            except Busy as error:
                content, status = {"message": str(error)}, 503
            except RequestEntityTooLarge:
                most = megabytes(self._queue.settings.request_bytes)
                message = f"The form holds too much. A run takes files of {most} in all."
                content, status = {"message": message}, 413
            except Exception as error:
                if not (failure := failure_from(error)):
                    raise
                content, status = {"message": failure.message, "option": failure.option}, 400
            finally:
                request.close()
            return Response(json.dumps(content), status, mimetype="application/json")

        return endpoint


def _static(request: Request, name: str) -> Response:
    return send_from_directory(_STATIC, name, request.environ)
