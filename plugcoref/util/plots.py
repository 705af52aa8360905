"""Axes to draw on, and their figure as a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import PlugcorefError, either
from .extras import require
from .files import StrPath, check_writable, write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUFFIXES = (".png", ".pdf", ".svg")


def new_axes(*, shown: bool) -> Axes:
    """Only those that are `shown`, as in Jupyter, belong to pyplot, which never frees them."""
    require("plot", "a plot")
    if shown:
        from matplotlib import pyplot

        return pyplot.subplots(layout="constrained")[1]
    from matplotlib.figure import Figure

    return Figure(layout="constrained").subplots()


def check_plot_path(path: StrPath) -> None:
    require("plot", "a plot")
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise PlugcorefError(f"a plot's name must end in {either(_SUFFIXES)}", str(path))
    check_writable(path)


def save_plot(axes: Axes, path: StrPath) -> None:
    check_plot_path(path)
    figure: Any = axes.figure
    with write_bytes(path) as stream:
        figure.savefig(stream, format=Path(path).suffix[1:].lower())
