from hawk.core.declaration import COMMON, Process
from hawk.report.series_outputs import SKILL, TEFS_ASSUMPTIONS, TEFS_CITATIONS, ranking_outputs
from hawk.stats.tefs.options import TefsOptions

PROCESS = Process(
    identifier="tefs",
    title="Feature ranking by transfer entropy (TEFS)",
    question="Which variables carry information about my target?",
    abstract="Transfer entropy measures what a feature tells about the target beyond the target's "
    "own past and the other features, whatever the shape of the relation. TEFS ranks the features "
    "by it, and tests the best against copies shifted in time.",
    options=TefsOptions,
    outputs=(*COMMON, *ranking_outputs("finding"), SKILL),
    example="hawk.examples.basin:request",
    assumptions=TEFS_ASSUMPTIONS,
    citations=TEFS_CITATIONS,
    preload=True,
)
