from hawk.core.declaration import COMMON, Process, figure, table
from hawk.processes.abstraction.options import AbstractionOptions

PROCESS = Process(
    identifier="abstraction",
    title="Causal abstraction",
    question="How does my detailed causal model relate to a coarse one?",
    abstract="Abstraction learning maps the states of a detailed causal model onto those of a "
    "coarse one, so that intervening and then coarsening gives nearly the same as coarsening and "
    "then intervening. The maps carry data from the detailed level to the coarse one.",
    options=AbstractionOptions,
    outputs=(
        *COMMON,
        *figure(
            "graphs",
            "The two models",
            "graphs",
            "Solid arrows are causal links. Dashed ones lead from each low-level variable to the "
            "high-level variable that stands for it. Grey variables are summed out.",
            "finding",
        ),
        table(
            "diagram_errors",
            "Error by diagram",
            "For each cause and effect, the largest Jensen-Shannon distance between the two "
            "models over all interventions: 0 is agreement, and 0.833 the most possible.",
            "finding",
        ),
        *figure(
            "heat_maps",
            "Maps of states",
            "heat_maps",
            "A filled cell gives a low-level state (column) its high-level state (row).",
        ),
        *figure(
            "error_bars",
            "Errors",
            "error_bars",
            "The longest bar is the abstraction error.",
        ),
        table(
            "maps",
            "Maps",
            "The high-level state of each low-level state. A tied state goes elsewhere in another "
            "optimum; a spare one has no bearing on the error.",
            "evidence",
        ),
        table("transported", "Transported rows", "dataset_train, carried to the high level."),
        table(
            "scores",
            "Prediction error",
            "Mean squared error on the test rows when each effect is regressed on its parents: "
            "from the high-level rows alone, with the transported rows added, and with the "
            "low-level rows added as they are.",
            "skill",
        ),
    ),
    example="hawk.examples.planted:request",
    assumptions=(
        "Both graphs are right, and neither leaves out a common cause of two of its variables.",
        "Both models describe the same system, and the map of variables says truly which stand "
        "for which.",
        "Estimated tables are taken at face value. The error is a worst case over interventions, "
        "so sampling noise in a rare state raises it.",
    ),
    citations=(
        "Zennaro, Drávucz, Apachitei, Widanage and Damoulas (2023). Jointly learning consistent "
        "causal abstractions over multiple interventional distributions. CLeaR. arXiv:2301.05893.",
    ),
)
