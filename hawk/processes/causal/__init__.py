from hawk.core.declaration import COMMON, PDF, PICKLE, PNG, Output, Process, figure, table
from hawk.processes.causal.options import CausalOptions
from hawk.report import series_outputs as series


def _pickle(name: str, title: str) -> Output:
    caption = "In the layout of the CLINT prototype."
    return Output(f"pkl_{name}", f"{title} (pickle)", PICKLE, name, caption)


def _prototype_outputs(name: str, title: str, maker: str, caption: str) -> tuple[Output, ...]:
    return (
        Output(f"plot_{name}", f"{title} (PDF)", PDF, maker, caption),
        Output(f"plot_{name}_preview", title, PNG, maker, caption, "evidence"),
        _pickle(name, title),
    )


_SELECTIONS = "What each configuration selects, and below it how well that predicts the test rows."
_VERDICT = figure(
    "verdict",
    "Drivers",
    "drivers",
    "Strength is the correlation of the target with the driver's effect, once its own past "
    "and the other drivers are accounted for. Grey bars are effects that go both up and down.",
    "finding",
)

PROCESS = Process(
    identifier="causal",
    title="Causal analysis",
    question="What drives my variable?",
    abstract="The verdict names the drivers of the target, linear or not, and leaves out its "
    "effects, its definitions and mere proxies. Its p-values allow for every variable, lag and "
    "shape that was tried. PCMCI+, TEFS and a regression wrapper run beside it over a grid of "
    "lags, as independent views; TEFS's selections here are not tested for significance.",
    options=CausalOptions,
    outputs=(
        _pickle("baseline", "Baselines"),
        *_prototype_outputs("pcmci", "Selections of PCMCI+", "pcmci_selections", _SELECTIONS),
        *_prototype_outputs("tefs", "Selections of TEFS", "tefs_selections", _SELECTIONS),
        *_prototype_outputs(
            "tefs_wrapper",
            "Skill by feature",
            "wrapper_curves",
            series.WRAPPER_CAPTION,
        ),
        *COMMON,
        *(output for output in _VERDICT if output.identifier != "preview"),
        table(
            "drivers",
            "Evidence for each driver",
            "Stability is the share of block resamples in which the driver is still significant "
            "and no other variable can take its place. An undetermined driver predicts the "
            "target, but may be its effect, or share a hidden cause with it.",
            "finding",
        ),
        *figure(
            "plot_slopes",
            "Size of each effect",
            "slopes",
            "The change in the target for one unit more of the driver, given the target's own "
            "past and the other drivers, with 95% intervals. An effect that is no straight line "
            "is drawn over the driver's values, or over the seasons.",
        ),
        table(
            "slopes",
            "Slopes",
            "In the target's units for one unit of the driver, or of its mean over the lags, with "
            "a 95% interval from low to high. Net adds what the target remembers of shorter lags.",
            "evidence",
        ),
        *series.graph_figure("evidence"),
        series.LINKS,
        series.GRAPH_FILE,
        table(
            "rankings",
            "TEFS rankings",
            "Each configuration's ranking, with the test R² up to each feature.",
        ),
        table(
            "gains",
            "Skill of the drivers",
            "The test R² of the verdict's own model, and its gain over the target's past alone, "
            "with a 95% interval from low to high.",
            "skill",
        ),
        series.SKILL,
    ),
    example="hawk.examples.basin:causal_request",
    assumptions=series.ASSUMPTIONS,
    citations=(*series.PCMCI_CITATIONS, *series.TEFS_CITATIONS),
    preload=True,
)
