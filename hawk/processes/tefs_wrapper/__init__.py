from hawk.core.declaration import COMMON, Process, figure, table
from hawk.report.series_outputs import (
    SKILL,
    TEFS_ASSUMPTIONS,
    TEFS_CITATIONS,
    WRAPPER_CAPTION,
    ranking_outputs,
)
from hawk.stats.tefs.options import TefsOptions

PROCESS = Process(
    identifier="tefs_wrapper",
    title="Prediction along the TEFS ranking",
    question="How many variables do I need to predict my target?",
    abstract="The wrapper adds the features to a linear regression in the order of their transfer "
    "entropy, and scores each model on the test rows. Cross-validation on the training rows, in "
    "time order, recommends where to stop.",
    options=TefsOptions,
    outputs=(
        *COMMON,
        *figure(
            "plot_wrapper",
            "Skill by feature",
            "wrapper_curves",
            WRAPPER_CAPTION,
            "finding",
        ),
        table("steps", "Steps", "Each row adds one feature to those above it.", "finding"),
        *ranking_outputs("evidence"),
        SKILL,
    ),
    example="hawk.examples.basin:request",
    assumptions=TEFS_ASSUMPTIONS,
    citations=TEFS_CITATIONS,
    preload=True,
)
