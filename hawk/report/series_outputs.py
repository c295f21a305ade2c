"""What the time-series processes have in common."""

from hawk.core.declaration import GRAPHML, Output, Section, figure, table

ASSUMPTIONS = (
    "No hidden common cause: every variable that drives two of the others is in the data "
    "(causal sufficiency). Otherwise a link may stand for what they share.",
    "No loop closes within one time step (acyclicity).",
    "Variables are dependent exactly where the causal graph connects them (the Markov condition "
    "and faithfulness): effects do not happen to cancel.",
    "The relations stay the same over the period, and act within the longest lag tried.",
)
TEFS_ASSUMPTIONS = (
    *ASSUMPTIONS,
    "Features at lag 0 are taken as causes. TEFS cannot tell them from same-step effects of "
    "the target; the process causal can.",
)
PCMCI_CITATIONS = (
    "Runge (2020). Discovering contemporaneous and lagged causal relations in autocorrelated "
    "nonlinear time series datasets. UAI. PCMCI+, as implemented in tigramite.",
)
TEFS_CITATIONS = (
    "Bonetti, Metelli and Restelli (2023). Causal feature selection via transfer entropy. "
    "arXiv:2310.11059.",
)

LINK_TYPES = (
    "An arrow is a directed link. A dashed line is an undirected link: both act within one step, "
    "and either could be the cause. A dotted line is a conflicting link: the tests point both "
    "ways, which often means a hidden common cause or a feedback."
)
LINKS = table(
    "links",
    "All links",
    "Every link that PCMCI+ kept, strongest first, each variable's own past included.",
    "evidence",
)
GRAPH_FILE = Output(
    "graphml",
    "Causal graph (GraphML)",
    GRAPHML,
    "causal_graph",
    "The links, for networkx, Gephi or Cytoscape.",
)
SKILL = table(
    "skill",
    "Skill of each selection",
    "The R² on the test rows of linear regressions fitted on the training rows. AR(n) uses the "
    "target's last n values.",
    "skill",
)
RANKING_CAPTION = (
    "Most important first. Each score is given the target's past and the features above it. "
    "Testing stops at the first feature that is not significant."
)
WRAPPER_CAPTION = (
    "A linear regression on the target's past, with one more feature on each row. The star is the "
    "smallest model that cross-validation on the training rows cannot tell from the best."
)


def graph_figure(section: Section) -> tuple[Output, ...]:
    return figure("graph", "Causal graph", "process_graph", LINK_TYPES, section)


def ranking_outputs(section: Section) -> tuple[Output, ...]:
    return (
        *figure("plot_ranking", "Ranking", "ranking", RANKING_CAPTION, section),
        table("ranking", "Ranked features", RANKING_CAPTION, section),
        *figure(
            "plot_scores",
            "Scores by step",
            "scores_by_step",
            "The transfer entropy of every feature still in play. A score that collapses after "
            "another feature is added belongs to a proxy of that feature.",
        ),
    )
