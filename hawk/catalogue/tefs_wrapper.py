from dataclasses import replace

from hawk.catalogue import tefs
from hawk.catalogue._series import SKILL, WRAPPER_CAPTION, ranking_outputs
from hawk.declaration import COMMON, figure, table

PROCESS = replace(
    tefs.PROCESS,
    identifier="tefs_wrapper",
    title="Prediction along the TEFS ranking",
    question="How many variables do I need to predict my target?",
    abstract="The wrapper adds the features to a linear regression in the order of their transfer "
    "entropy, and scores each model on the test rows. Cross-validation on the training rows, in "
    "time order, recommends where to stop.",
    method="hawk.methods.tefs.wrapper:run",
    outputs=(
        *COMMON,
        *figure(
            "plot_wrapper",
            "Skill by feature",
            "hawk.figures.skill:wrapper_curves",
            WRAPPER_CAPTION,
            "finding",
        ),
        table("steps", "Steps", "Each row adds one feature to those above it.", "finding"),
        *ranking_outputs("evidence"),
        SKILL,
    ),
)
