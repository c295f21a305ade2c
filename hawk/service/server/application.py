"""The routes."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any
from wsgiref.util import application_uri

from werkzeug import Request, Response
from werkzeug.exceptions import BadRequest, HTTPException, NotFound
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import Map, Rule, Submount
from werkzeug.utils import send_file

from hawk import __version__
from hawk.core.wording import duration
from hawk.service.jobs.queue import Queue
from hawk.service.jobs.table import Job
from hawk.service.web.routes import WebPage
from hawk.service.wps.documents import ServiceLinks
from hawk.service.wps.service import WpsService, report

log = logging.getLogger(__name__)

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # a job's address is the key to it
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'",
}


class Application:
    """The WSGI application. Each route's endpoint takes the request and the parts of its path."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self._wps = WpsService(self.queue)
        job_rules = [
            Rule("/jobs/<job_id>.xml", endpoint=self._status, methods=["GET"]),
            Rule("/jobs/<job_id>", endpoint=self._job, methods=["GET", "DELETE"]),
            Rule("/outputs/<job_id>/<name>", endpoint=self._output, methods=["GET"]),
        ]
        self.routes = Map(
            [
                Rule("/wps", endpoint=self._answer_wps, methods=["GET", "POST"]),
                Rule("/health", endpoint=self._health, methods=["GET"]),
                Submount("/wps", job_rules),  # for a portal that forwards this one address
                Submount("", job_rules),
                *WebPage(queue, self.links).rules,
            ],
            strict_slashes=False,
        )
        # These headers shape only the links in the answer to whoever sent them, as Host does.
        self._wsgi = ProxyFix(self._respond, x_for=0, x_proto=1, x_host=1, x_port=1, x_prefix=1)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        return self._wsgi(environ, start_response)

    def links(self, request: Request) -> ServiceLinks:
        settings = self.queue.settings
        wps = settings.url or f"{_own_address(request)}/wps"
        root = wps.removesuffix("/wps")
        return ServiceLinks(wps, f"{root}/jobs", settings.output_url or f"{root}/outputs")

    def _respond(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        request = Request(environ)
        request.max_content_length = self.queue.settings.request_bytes
        try:
            endpoint, parts = self.routes.bind_to_environ(environ).match()
            response = endpoint(request, **parts)
        except HTTPException as error:
            response = report("NoApplicableCode", str(error.description), status=error.code or 400)
        except Exception:
            log.exception("A request failed")
            response = report("NoApplicableCode", "The server failed to answer.", status=500)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response(environ, start_response)

    def _answer_wps(self, request: Request) -> Response:
        if request.method == "HEAD":  # it must not start a job
            return Response(mimetype="text/xml")
        return self._wps.answer(request, self.links(request))

    def _status(self, request: Request, job_id: str) -> Response:
        job = self._find(job_id)
        if job.spec.is_internal:
            raise NotFound("This job has no WPS status.")
        return self._wps.status(job, self.links(request))

    def _job(self, request: Request, job_id: str) -> Response:
        job = self._find(job_id)
        if request.method == "DELETE":
            self.queue.cancel(job.id)
            job = self._find(job_id)
        links = self.links(request)
        times = {name: getattr(job, name) for name in ("created", "started", "finished")}
        return _json(
            {
                "id": job.id,
                "process": job.spec.process,
                "state": job.state,
                "percent": job.percent,
                "message": job.message,
                "option": job.option or None,
                **{
                    name: moment and datetime.fromtimestamp(moment, UTC).isoformat()
                    for name, moment in times.items()
                },
                "outputs": {
                    output.identifier: links.output(job, output)
                    for output in self.queue.outputs(job)
                },
            }
        )

    def _output(self, request: Request, job_id: str, name: str) -> Response:
        for output, path in self.queue.outputs(self._find(job_id)).items():
            if output.file_name == name and path.is_file():
                response = send_file(path, request.environ, output.format.mime_type)
                response.cache_control.private = True
                return response
        raise NotFound("This job has no such output.")

    def _health(self, request: Request) -> Response:
        try:
            health = self.queue.health()
        except Exception as error:
            log.error("The health check failed: %s", error)
            health = {"status": "database or disk unreachable"}
        serving = health["status"] in ("ok", "waiting")
        return _json(health | {"version": __version__}, 200 if serving else 503)

    def _find(self, job_id: str) -> Job:
        if job := self.queue.get(job_id):
            return job
        kept = duration(self.queue.settings.retention)
        raise NotFound(f"There is no such job. Jobs are removed {kept} after they end.")


def _own_address(request: Request) -> str:
    # Not werkzeug's, which drops a host with an underscore, as containers' names often have.
    address = application_uri(request.environ).rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[[\w:.]+\])(:\d+)?(/[!-~]*)?", address, re.ASCII):
        raise BadRequest("The Host and X-Forwarded headers do not make a web address.")
    return address


def _json(content: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(content), status, mimetype="application/json")
