from hawk.core.declaration import COMMON, NETCDF, Output, Process, figure, table
from hawk.processes.cfl.options import CflOptions

_PATTERNS = (
    "The mean over the training rows in each state, and its anomaly: how far that lies from what "
    "is usual. Grey cells are masked."
)

PROCESS = Process(
    identifier="cfl",
    title="Causal feature learning",
    question="Which few large-scale states of one field matter for another?",
    abstract="Causal feature learning predicts the effect from the cause, and groups the causes "
    "that lead to the same expected effect, however different they look. It then groups the "
    "effects that those states make equally likely. The states are observational until "
    "experiments show which act alike.",
    options=CflOptions,
    outputs=(
        *COMMON,
        *figure(
            "graph",
            "Macro-level graph",
            "macro_graph",
            "Each box is a state, with its share of the training rows. A wider arrow is a higher "
            "chance of that effect state, given the cause state.",
            "finding",
        ),
        table(
            "table",
            "Table of states",
            "The observed chance of each effect state, given the cause state.",
            "finding",
        ),
        table(
            "causal_table",
            "Causal states",
            "The chance of each effect state in the experiments, after merging the cause states "
            "that they show to be alike.",
            "finding",
        ),
        *figure("cause_patterns", "Cause states", "cause_patterns", _PATTERNS),
        *figure("effect_patterns", "Effect states", "effect_patterns", _PATTERNS),
        Output(
            "patterns",
            "Patterns",
            NETCDF,
            "patterns_dataset",
            "Each state's mean and anomaly, each cell's importance, and the table of states.",
        ),
        table("states", "States by row", "The states of every row, counted from 0 in each input."),
        table(
            "interventions",
            "Recommended interventions",
            "Typical training rows of each cause state, far from the others: the causes to set "
            "in an experiment.",
        ),
        table(
            "importance",
            "Feature importance",
            "How much each feature's distribution differs between the states, in bits.",
            "evidence",
        ),
        table(
            "estimators",
            "Estimators",
            "How well each predicted the effect on validation rows, taken from the training rows.",
            "evidence",
        ),
        table("scores", "Scores", "What the states foretell on the test rows.", "skill"),
        table(
            "test_table",
            "Table on the test rows",
            "The table of states, counted again on the test rows.",
            "skill",
        ),
    ),
    example="hawk.examples.pacific:request",
    assumptions=(
        "The states are observational. A hidden common cause of cause and effect can set apart "
        "states that act alike, and the table then differs from what setting the cause would give.",
        "You say which side is the cause; the method does not test the direction.",
        "The cause shifts the mean of the effect. A change of spread alone goes unseen.",
        "In experimental rows, the cause was set regardless of what else drives the effect.",
    ),
    citations=(
        "Chalupka, Perona and Eberhardt (2015). Visual causal feature learning. UAI.",
        "Chalupka, Bischoff, Perona and Eberhardt (2016). Unsupervised discovery of El Niño using "
        "causal feature learning on microlevel climate data. arXiv:1605.09370.",
    ),
)
