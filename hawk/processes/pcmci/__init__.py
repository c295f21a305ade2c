from hawk.core.declaration import COMMON, Process, figure, table
from hawk.processes.pcmci.options import PcmciOptions
from hawk.report.series_outputs import (
    ASSUMPTIONS,
    GRAPH_FILE,
    LINKS,
    PCMCI_CITATIONS,
    SKILL,
    graph_figure,
)

PROCESS = Process(
    identifier="pcmci",
    title="Causal graph (PCMCI+)",
    question="How do all my variables drive one another?",
    abstract="PCMCI+ tests every pair of variables at every lag, given the others that could "
    "explain their relation, and keeps the links that remain.",
    options=PcmciOptions,
    outputs=(
        *COMMON,
        *graph_figure("finding"),
        table(
            "target_links",
            "Links into the target",
            "The links that do, or may, end in the target.",
            "finding",
        ),
        *figure(
            "time_series_graph",
            "Time-series graph",
            "time_series_graph",
            "Each link from the time of its cause to the present, own pasts included.",
        ),
        LINKS,
        GRAPH_FILE,
        SKILL,
    ),
    example="hawk.examples.basin:request",
    assumptions=ASSUMPTIONS,
    citations=PCMCI_CITATIONS,
    preload=True,
)
