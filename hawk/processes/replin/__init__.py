from hawk.core.declaration import COMMON, NETCDF, Output, Process, figure, table
from hawk.processes.replin.options import ReplinOptions

PROCESS = Process(
    identifier="replin",
    title="Representations that survive interventions",
    question="Can a prediction keep working when one of the variables is set from outside?",
    abstract="A classifier trained on observations leans on the effects of what it predicts, and "
    "fails when an intervention cuts that link. RepLIn uses a few interventional rows to make the "
    "features of a cause independent of those of the intervened effect. Two baselines are trained "
    "beside it, on the same network and budget.",
    options=ReplinOptions,
    outputs=(
        *COMMON,
        *figure(
            "accuracy_plot",
            "Accuracy by regime",
            "accuracy",
            "A long bar is a method that relied on a link which the intervention cut.",
            "finding",
        ),
        table(
            "accuracy",
            "Accuracy",
            "The share of test rows predicted correctly, and the part of it lost to intervention.",
            "finding",
        ),
        *figure(
            "dependence_plot",
            "Accuracy against dependence",
            "accuracy_against_dependence",
            "Where an effect was set, its features should tell nothing about those of its cause. "
            "The dashed line is what independent features score.",
        ),
        table(
            "dependence",
            "Dependence",
            "Between the features of a cause and its effect, in the test rows where the effect "
            "was set. Each baseline is the mean over shuffled rows.",
            "evidence",
        ),
        *figure(
            "histograms",
            "Features by regime",
            "histograms",
            "The first three features of the label that loses most. Setting its effects should "
            "leave their distribution as it is.",
        ),
        table(
            "settings",
            "Settings tried",
            "The Brier score of each short trial on validation rows, taken from the training rows.",
            "evidence",
        ),
        table(
            "interventions",
            "Accuracy by intervention",
            "The accuracy of each method, apart for each label that was set.",
            "skill",
        ),
        table("predictions", "Predictions", "True and predicted classes of the test rows, from 0."),
        Output(
            "representations",
            "Representations",
            NETCDF,
            "representations",
            "The learned features of each test row, by method and label.",
        ),
        Output(
            "weights",
            "Weights",
            NETCDF,
            "weights",
            "All that is needed to apply the three networks to new rows.",
        ),
    ),
    example="hawk.examples.windmill:request",
    assumptions=(
        "The graph among the labels is right. It is given, not tested.",
        "An intervention sets one label regardless of its causes.",
        "The features show a cause by some route other than its effects.",
        "Rows without a time are independent samples.",
    ),
    citations=("Sreekumar and Boddeti (2025). RepLIn. TMLR. arXiv:2507.05412.",),
)
