from hawk.catalogue._series import ASSUMPTIONS, SKILL, TEFS_CITATIONS, ranking_outputs
from hawk.declaration import COMMON, Process
from hawk.options.tefs import TefsOptions

PROCESS = Process(
    identifier="tefs",
    title="Feature ranking by transfer entropy (TEFS)",
    question="Which variables carry information about my target?",
    abstract="Transfer entropy measures what a feature tells about the target beyond the target's "
    "own past and the other features, whatever the shape of the relation. TEFS ranks the features "
    "by it, and tests the best against copies shifted in time.",
    options=TefsOptions,
    method="hawk.methods.tefs.process:run",
    outputs=(*COMMON, *ranking_outputs("finding"), SKILL),
    example="hawk.examples.basin:request",
    assumptions=(
        *ASSUMPTIONS,
        "Features at lag 0 are taken as causes. TEFS cannot tell them from same-step effects of "
        "the target; the process causal can.",
    ),
    citations=TEFS_CITATIONS,
    preload=True,
)
