"""What the time-series processes have in common."""

ASSUMPTIONS = (
    "No hidden common cause: every variable that drives two of the others is in the data "
    "(causal sufficiency). Otherwise a link may stand for what they share.",
    "No loop closes within one time step (acyclicity).",
    "Variables are dependent exactly where the causal graph connects them (the Markov condition "
    "and faithfulness): effects do not happen to cancel.",
    "The relations stay the same over the period, and act within the longest lag tried.",
)
PCMCI_CITATIONS = (
    "Runge (2020). Discovering contemporaneous and lagged causal relations in autocorrelated "
    "nonlinear time series datasets. UAI. PCMCI+, as implemented in tigramite.",
)
TEFS_CITATIONS = (
    "Bonetti, Metelli and Restelli (2023). Causal feature selection via transfer entropy. "
    "arXiv:2310.11059.",
)
