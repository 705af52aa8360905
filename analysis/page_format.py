"""The report of a response alone, as the format of files whose names end in .html."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from plugcoref import Annotated

name = "html"
extensions = (".html", ".htm")


def write(documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
    yield render_page(documents)


def render_page(documents: Iterable[Annotated]) -> str:
    from .report import render  # not before it is needed, since every format is loaded to read

    return render(documents, None)
