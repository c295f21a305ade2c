from hawk.catalogue._series import ASSUMPTIONS, PCMCI_CITATIONS
from hawk.declaration import COMMON, NETCDF, Output, Process, figure, table
from hawk.options.causal_map import CausalMapOptions

PROCESS = Process(
    identifier="causal_map",
    title="Map of drivers",
    question="Where does each driver act on my field?",
    abstract="PCMCI+ finds the target's drivers in every cell of a grid, or at every station. "
    "Drivers are single series or fields on the same grid. The false discovery rate is "
    "controlled over the whole field.",
    options=CausalMapOptions,
    method="hawk.methods.causal_map.process:run",
    outputs=(
        *COMMON,
        *figure(
            "plot_drivers",
            "Where each driver acts",
            "hawk.figures.causal_map:driver_maps",
            "Each cell shows the driver's strongest lag, a significant one if there is any. Trust "
            "the hatched cells and the ringed stations: colour elsewhere may be chance.",
            "finding",
        ),
        table(
            "drivers",
            "Drivers",
            "The share and number of the analysed cells in which each driver is significant. "
            "Undetermined cells have only a same-step link whose direction is unknown. In "
            "reversed cells such a link seems to leave the target, before any correction.",
            "finding",
        ),
        Output(
            "maps",
            "Maps",
            NETCDF,
            "hawk.write.causal_map:maps_dataset",
            "Strength, p-value and significance by driver and lag; the leading driver; test R².",
        ),
        *figure(
            "plot_leading",
            "Leading driver",
            "hawk.figures.causal_map:leading_map",
            "Of the drivers that are significant in a cell, the one with the strongest link.",
        ),
        *figure(
            "plot_lags",
            "Maps by lag",
            "hawk.figures.causal_map:lag_maps",
            "The strength of each link, given the other causes of both its ends.",
        ),
        table("lags", "Cells by lag", "Significant cells by driver, lag and sign.", "evidence"),
        *figure(
            "plot_skill",
            "Skill",
            "hawk.figures.causal_map:skill_map",
            "A linear regression on each cell's drivers and its own past, against one on its own "
            "past alone. The drivers are found and both are fitted on the training rows, and they "
            "are scored on the test rows.",
            "skill",
        ),
    ),
    example="hawk.examples.teleconnection:request",
    assumptions=(
        *ASSUMPTIONS,
        "Each cell is analysed alone: what reaches it through its neighbours counts as direct.",
    ),
    citations=(
        *PCMCI_CITATIONS,
        "Benjamini and Bogomolov (2014). Selective inference on multiple families of hypotheses. "
        "Journal of the Royal Statistical Society B.",
    ),
    preload=True,
    spreads=True,
)
