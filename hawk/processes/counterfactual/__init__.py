from hawk.core.declaration import COMMON, NETCDF, Output, Process, figure, table
from hawk.processes.counterfactual.options import CounterfactualOptions

PROCESS = Process(
    identifier="counterfactual",
    title="Counterfactuals and storylines",
    question="What would this very case have been, had X been different?",
    abstract="A counterfactual infers the noises of a causal model from what was seen, changes one "
    "variable, and runs the model again with the same noises. The model is given or fitted. On "
    "time series that gives a storyline, and over all cases the average treatment effect.",
    options=CounterfactualOptions,
    outputs=(
        *COMMON,
        *figure(
            "comparison",
            "Factual, counterfactual and interventional",
            "distributions",
            "The counterfactual keeps all that the evidence tells of the case. The plain "
            "intervention makes the same change to a case of which nothing is known.",
            "finding",
        ),
        table(
            "effect",
            "Average treatment effect",
            "With its 95% interval. The unadjusted figure takes the association at face value.",
            "finding",
        ),
        table(
            "distributions",
            "Distributions",
            "Over all draws and cases; 95% lie between low and high. For a state of text, the "
            "mean is its chance.",
            "finding",
        ),
        *figure(
            "noises",
            "Posterior of the noises",
            "noises",
            "A noise is what sets a case apart from others with the same causes. Stems are noises "
            "that the evidence fixes. Over many rows, blue should follow the line.",
        ),
        *figure(
            "loss",
            "Loss curve",
            "loss",
            "Where a guide is needed, its loss should level off. Importance weights correct what "
            "error remains.",
        ),
        table(
            "mechanisms",
            "Mechanisms",
            "What each variable depends on, in which form, and the law of its noise.",
            "evidence",
        ),
        table("cases", "Outcome by case", "For each test row or time step, with a 95% range."),
        Output(
            "samples",
            "Samples",
            NETCDF,
            "samples_dataset",
            "Equally weighted draws of each variable in the three worlds, and of its noise.",
        ),
        table(
            "scores",
            "Fit on the test rows",
            "Each variable, foretold from its parents by a fit that never saw these rows. Coverage "
            "is the share of rows inside the 90% range, and should be near 0.9.",
            "skill",
        ),
    ),
    example="hawk.examples.femur:request",
    assumptions=(
        "The graph is right, and every common cause is in it, measured or named as hidden.",
        "A case keeps its noises when a variable is set. No data can confirm that.",
        "A fitted variable is a function of its parents plus noise, whose scale depends on "
        "discrete parents only.",
        "Setting a variable leaves the other mechanisms as they are, even beyond the data's range.",
    ),
    citations=("Ness (2025). Causal AI. Manning. Chapter 9.",),
)
