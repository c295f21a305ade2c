"""What a job's own process does."""

import tempfile
import traceback

from hawk import api
from hawk.context import Context
from hawk.jobs.drawing import with_figures_drawn
from hawk.jobs.engine import Report
from hawk.jobs.fetch import fetch_references
from hawk.jobs.refusals import failure_from
from hawk.jobs.spec import Failure, Task


def work(task: Task, report: Report, cores: int) -> str | Failure:
    tempfile.tempdir = str(task.inputs)  # removed with the job, even one that is killed
    context = Context(
        lambda done, text: report(min(int(100 * done), 99), text), task.limits.seconds
    )
    try:
        fetch_references(task, context)
        arguments = task.spec.arguments(task.inputs)
        result = api.run(task.spec.process, arguments, context.part(0, 0.9))
        context.report(0.9, "Making the outputs")
        result = with_figures_drawn(result, task.spec.outputs, cores)
        result.save(task.outputs, task.spec.outputs, context.part(0.9, 1))
    except Exception as error:
        return _explain(error, task)
    return result.summary


def _explain(error: Exception, task: Task) -> Failure:
    if failure := failure_from(error):
        # A library's words, quoted in a message, may hold the path that it was given.
        return failure.model_copy(
            update={"message": failure.message.replace(f"{task.inputs}/", "")}
        )
    if isinstance(error, MemoryError):
        return Failure(message="The job ran out of memory. Use fewer variables, rows or lags.")
    return Failure(
        message=f"Hawk failed with an unexpected {type(error).__name__}. Please tell the server's "
        f"operator, whose log has the details under job {task.job_id}.",
        details="".join(traceback.format_exception(error)),
    )
