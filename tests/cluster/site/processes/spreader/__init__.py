"""A process that spreads probes as its chunks. Each of its `words` is the text of one."""

import os
from dataclasses import replace

from hawk.core.context import Context
from hawk.core.declaration import COMMON
from hawk.core.finding import DataRecord, Finding
from hawk.processes import probe


def chunk(options):
    return probe.run(options, Context()).summary, os.getpgrp()


def run(options, context):
    probe.note("start", options)
    chunks, answers = (options.model_copy(update={"text": word}) for word in options.words), []
    for answer in context.spread(chunk, chunks):
        answers.append(answer)
        context.report(len(answers) / len(options.words), f"{len(answers)} done")
    texts, groups = zip(*answers, strict=True)
    values = {"machines": len(set(groups)), "workers": context.workers}
    return Finding(" ".join(texts), values, DataRecord([], 0, 0), None)


PROCESS = replace(probe.PROCESS, identifier="spreader", outputs=COMMON, spreads=True)
