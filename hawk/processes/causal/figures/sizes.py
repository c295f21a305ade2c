"""How much each driver moves the target: by lag, by its value or by the season."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hawk.data.series.lagged import lags_in_words
from hawk.plotting.style import INK, PALE, SIGN_COLOURS, new_figure, remark_figure, with_units
from hawk.processes.causal.result import CausalFinding
from hawk.processes.causal.verdict.result import Driver, Estimate, LagEffect

_MOST_DRIVERS, _COLUMNS = 6, 3


def slopes(finding: CausalFinding) -> Figure:
    drivers = finding.answer.drivers[:_MOST_DRIVERS]
    target, step = finding.details.graph.target, finding.details.step
    title = f"How much each driver moves {with_units(target, finding.data)}"
    if not drivers:
        return remark_figure(title, "No driver was found.")
    panels: list[tuple[Driver, LagEffect | None]] = []
    for driver in drivers:
        curved = [link for link in driver.links if link.response or link.seasons]
        if len(driver.links) > len(curved[:1]):
            panels.append((driver, None))
        panels += [(driver, link) for link in curved[:1]]
    columns, rows = min(len(panels), _COLUMNS), -(-len(panels) // _COLUMNS)
    figure = new_figure(max(6, 3.1 * columns), 0.5 + 2.3 * rows, title)
    for number, (driver, link) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_formatter("{x:.4g}")
        name = with_units(driver.name, finding.data) + (
            "" if driver.direction == "causes" else "\n(undetermined)"
        )
        if link is None:
            _by_lag(axes, driver.links)
            axes.set(title=name, xlabel=f"lag ({step}s)", ylabel="slope")
        elif link.seasons:
            _points(axes, list(link.seasons), list(link.seasons.values()))
            axes.set(title=name, xlabel=lags_in_words(link.lags, step), ylabel="slope")
        elif link.response:
            values = [point.value for point in link.response]
            _points(axes, values, [point.effect for point in link.response])
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.xaxis.set_major_formatter("{x:.4g}")
            kind = "anomaly" if finding.data.removed else "value"
            axes.set(
                title=name, xlabel=f"{kind}, {lags_in_words(link.lags, step)}", ylabel="effect"
            )
    return figure


def _by_lag(axes: Axes, links: list[LagEffect]) -> None:
    for link in links:
        # A span's slope is shared among its steps, so that it compares with a single lag's.
        width, middle = len(link.lags), (link.lags[0] + link.lags[-1]) / 2
        axes.bar(middle, link.slope / width, width - 0.3, color=SIGN_COLOURS[link.sign])
        axes.vlines(middle, link.low / width, link.high / width, color=INK, linewidth=1)
    axes.set_xlim(-0.7, max(links[-1].lags[-1], 3) + 0.7)
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def _points(axes: Axes, places: list[str] | list[float], estimates: list[Estimate]) -> None:
    lows, highs = [one.low for one in estimates], [one.high for one in estimates]
    axes.fill_between(places, lows, highs, color=PALE)
    axes.plot(places, [one.estimate for one in estimates], "o-", color=INK, markersize=4)
