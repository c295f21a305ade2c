"""A job's work: fetch, compute or hand over, and write."""

import logging
import tempfile
import traceback
from collections.abc import Callable

from hawk import api, catalogue
from hawk.core.context import Context
from hawk.drawing import draw_ahead
from hawk.service.cluster.errors import Lost, Stopped, Unavailable
from hawk.service.cluster.payload import TaskPayload, files_in, unpack
from hawk.service.jobs.engine import Interrupted, Postponed, Report
from hawk.service.jobs.fetch import fetch_references
from hawk.service.jobs.refusals import failure_from
from hawk.service.jobs.spec import Failure, JobTask, Run

log = logging.getLogger(__name__)


def work(run: Run, report: Report, cores: int, hand_over: Callable[[], None]) -> str | Failure:
    tempfile.tempdir = str(run.inputs)  # removed with the job, even one that is killed
    context = Context(
        lambda done, text: report(min(int(100 * done + 1e-9), 99), text), run.limits.seconds
    )
    if not isinstance(run, JobTask):
        from hawk.service.cluster.calls import answer_call

        answer_call(run.inputs, run.outputs, context)
        return ""
    try:
        fetch_references(run, context)
        if run.scheduler and (run.spec.is_internal or not catalogue.find(run.spec.process).spreads):
            hand_over()
            return _send_to_worker(run, run.scheduler, context)
        if run.spec.is_internal:
            from hawk.service.jobs.internal_jobs import run_internal_job  # loads the readers

            return run_internal_job(run)
        return _compute(run, context, cores)
    except (Unavailable, Lost) as error:
        log.warning("%s", error)
        raise (Postponed if isinstance(error, Unavailable) else Interrupted) from None
    except Exception as error:
        return _explain(error, run)


def _compute(task: JobTask, context: Context, cores: int) -> str:
    arguments = task.spec.arguments(catalogue.find(task.spec.process).options, task.inputs)
    terms = task.model_dump(include={"job_id", "limits"})
    result = api.run(task.spec.process, arguments, context.part(0, 0.9), task.scheduler, terms)
    context.report(0.9, "Making the outputs")
    draw_ahead(result, task.spec.outputs, cores)
    result.save(task.outputs, task.spec.outputs, context.part(0.9, 1))
    return result.summary


def _send_to_worker(task: JobTask, scheduler: str, context: Context) -> str | Failure:
    from hawk.service.cluster.connection import Cluster

    fields = task.model_dump(include={"job_id", "limits", "spec"})
    for files in fields["spec"]["files"].values():
        for file in files:
            file["url"] = None  # it has been fetched, and may hold a password
    with Cluster(scheduler) as cluster:
        reply = cluster.deliver(
            TaskPayload(task=fields, files=files_in(task.inputs)), context.report
        )
    if reply["kind"] == "failure":
        return Failure(**reply["content"])
    unpack(reply["files"], task.outputs)
    return reply["content"]


def _explain(error: Exception, task: JobTask) -> Failure:
    if failure := failure_from(error):
        # A library's words, quoted in a message, may hold the path that it was given.
        return failure.model_copy(
            update={"message": failure.message.replace(f"{task.inputs}/", "")}
        )
    if isinstance(error, Stopped):
        return Failure(message=str(error))
    if isinstance(error, MemoryError):
        return Failure(message="The job ran out of memory. Use fewer variables, rows or lags.")
    return Failure(
        message=f"Hawk failed with an unexpected {type(error).__name__}. Please tell the server's "
        f"operator, whose log has the details under job {task.job_id}.",
        details="".join(traceback.format_exception(error)),
    )
