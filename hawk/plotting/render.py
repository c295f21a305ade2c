"""Draw figures in Hawk's style, and turn them into files."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from hawk.core.finding import Finding
from hawk.plotting.style import SETTINGS


def draw(maker: Callable[[Finding], Figure], finding: Finding) -> Figure:
    with rc_context(SETTINGS):
        figure = maker(finding)
        FigureCanvasAgg(figure)
        # Laid out once, not again for each format.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)
    return figure


def png_bytes(figure: Figure) -> bytes:
    return _file(figure, format="png", pil_kwargs={"compress_level": 2})


def pdf_bytes(figure: Figure) -> bytes:
    return _file(figure, format="pdf", metadata={"CreationDate": None})


def _file(figure: Figure, **settings: Any) -> bytes:
    stream = BytesIO()
    with rc_context(SETTINGS):
        figure.savefig(stream, **settings)
    return stream.getvalue()
