from hawk.core.declaration import COMMON, NETCDF, Output, Process, figure, table
from hawk.processes.causal_map.options import CausalMapOptions
from hawk.report.series_outputs import ASSUMPTIONS, PCMCI_CITATIONS

PROCESS = Process(
    identifier="causal_map",
    title="Map of drivers",
    question="Where does each driver act on my field?",
    abstract="PCMCI+ finds the target's drivers in every cell of a grid, or at every station. "
    "Drivers are single series or fields on the same grid. The false discovery rate is "
    "controlled over the whole field.",
    options=CausalMapOptions,
    outputs=(
        *COMMON,
        *figure(
            "plot_drivers",
            "Where each driver acts",
            "driver_maps",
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
            "maps_dataset",
            "Strength, p-value and significance by driver and lag; the leading driver; test R².",
        ),
        *figure(
            "plot_leading",
            "Leading driver",
            "leading_map",
            "Of the drivers that are significant in a cell, the one with the strongest link.",
        ),
        *figure(
            "plot_lags",
            "Maps by lag",
            "lag_maps",
            "The strength of each link, given the other causes of both its ends.",
        ),
        table("lags", "Cells by lag", "Significant cells by driver, lag and sign.", "evidence"),
        *figure(
            "plot_skill",
            "Skill",
            "skill_map",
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
