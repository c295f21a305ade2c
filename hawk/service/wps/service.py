"""The /wps endpoint."""

import logging
from typing import Any

from pywps.exceptions import NoApplicableCode
from werkzeug import Request, Response
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge
from werkzeug.utils import send_file

from hawk import catalogue
from hawk.core.wording import megabytes, printable
from hawk.service.jobs.queue import Queue
from hawk.service.jobs.refusals import Busy, TooLarge, failure_from
from hawk.service.jobs.table import Job
from hawk.service.wps.descriptions import capabilities, configure_pywps, descriptions
from hawk.service.wps.documents import (
    EXCEPTION_CODES,
    ServiceLinks,
    exception_report,
    execute_response,
    output_form,
    serialized,
)
from hawk.service.wps.request import HawkRequest
from hawk.service.wps.submission import find_process, submit

log = logging.getLogger(__name__)


class WpsService:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        configure_pywps(queue.settings)
        # Built now: the first client does not wait, and threads do not race to do it.
        descriptions(list(catalogue.identifiers()), queue.settings.file_bytes)

    def answer(self, http_request: Request, links: ServiceLinks) -> Response:
        """Never raises: whatever goes wrong becomes an exception report."""
        try:
            return self._answer(http_request, links)
        except RequestEntityTooLarge:
            most = megabytes(self._queue.settings.request_bytes)
            return _refusal(
                TooLarge(f"The request is larger than {most}. Send fewer or smaller files.")
            )
        except Exception as error:
            return _refusal(error)

    def status(self, job: Job, links: ServiceLinks) -> Response:
        return _xml(serialized(execute_response(job, self._queue.outputs(job), links)))

    def _answer(self, http_request: Request, links: ServiceLinks) -> Response:
        with self._queue.draft() as draft:
            request = HawkRequest(http_request, draft)
            if request.operation == "getcapabilities":
                return _xml(capabilities(request, links.wps))
            if request.operation == "describeprocess":
                return self._describe(request.identifiers or [""])
            job = submit(request, draft, self._queue)
        if job.reply["stored"]:
            return self.status(job, links)
        hung_up = http_request.environ.get("waitress.client_disconnected", lambda: False)
        job = self._queue.wait(job, hung_up)
        if not job.finished:
            raise Busy(
                "The server is stopping. The job is kept, and runs when the server is back. "
                f"Follow it at {links.status(job)}"
            )
        return self._raw(job, http_request) if request.raw else self.status(job, links)

    def _describe(self, names: list[str]) -> Response:
        if "all" in map(str.lower, names):
            names = list(catalogue.identifiers())
        known = [find_process(name.strip()).identifier for name in dict.fromkeys(names)]
        return _xml(descriptions([*dict.fromkeys(known)], self._queue.settings.file_bytes))

    def _raw(self, job: Job, http_request: Request) -> Response:
        if job.state == "failed":
            return report(EXCEPTION_CODES[job.cause or "other"], job.message, job.option)
        [(output, path)] = self._queue.outputs(job).items()
        return send_file(path, http_request.environ, output_form(job, output)["mime_type"])


def report(code: str, message: str, locator: str | None = None, status: int = 400) -> Response:
    # OWSLib shows the text of a 400, and of a 500 or 503 only the number.
    return _xml(serialized(exception_report(code, message, locator)), status)


def _refusal(error: Exception) -> Response:
    parts: tuple[Any, ...]
    if isinstance(error, NoApplicableCode):
        parts = error.name, error.description, error.locator, error.code
    elif isinstance(error, Busy):
        parts = "ServerBusy", str(error)
    elif isinstance(error, ClientDisconnected):
        parts = "NoApplicableCode", "The request broke off. Send it again."
    elif failure := failure_from(error):
        parts = EXCEPTION_CODES[failure.cause], failure.message, failure.option
    else:
        log.error("A request failed", exc_info=error)
        message = "The server failed to answer. Please tell its operator, whose log has the cause."
        return report("NoApplicableCode", message, status=500)
    log.info("Refused a request with %s: %s", parts[0], printable(parts[1], 300))
    return report(*parts)


def _xml(content: str | bytes, status: int = 200) -> Response:
    return Response(content, status, mimetype="text/xml")
