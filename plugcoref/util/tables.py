"""A table of names and figures as plain text, Markdown, LaTeX, CSV or HTML."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # which \\ would take as its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "³": r"\textsuperscript{3}",
    "±": r"$\pm$",
}
_FIGURE = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]\d+)?")


@dataclass(frozen=True)
class Table:
    """Text in rows and columns, which stays text in every format.

    The first column holds names. `groups` has, for each column, a heading that it may share.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    groups: Sequence[str] = ()

    def plain(self, width: int = 10) -> str:
        """In columns of that width, for a terminal."""
        lines = [self._full_headings()] * any(self.headings) + [list(row) for row in self.rows]
        first = max(width, *(len(line[0]) for line in lines))
        return "\n".join(
            a.ljust(first) + "".join(c.rjust(width) for c in rest) for a, *rest in lines
        )

    def markdown(self, *, escaped: bool = False) -> str:
        """Unless it is `escaped`, it is for a terminal."""

        def text(cell: str) -> str:
            return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", _line(cell)) if escaped else cell

        lines = [list(map(text, line)) for line in (self._full_headings(), *self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        padded = ([a.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for a, *rest in lines)
        table = "\n".join(f"| {' | '.join(line)} |" for line in padded)
        return f"{text(self.caption)}\n\n{table}" if self.caption else table

    def latex(self) -> str:
        """It needs the package booktabs."""
        lines = [r"\begin{table*}", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * len(self.headings[1:])}}}", r"\toprule"]
        if spans := list(self._spans()):
            cells = (rf"\multicolumn{{{size}}}{{c}}{{{_latex(name)}}}" for name, _, size in spans)
            rules = (rf"\cmidrule(lr){{{at + 1}-{at + size}}}" for name, at, size in spans if name)
            lines += [" & ".join(cells) + r" \\", " ".join(rules)]
        lines += [" & ".join(map(_latex, self.headings)) + r" \\", r"\midrule"]
        for name, *figures in self.rows:
            cells = (re.sub(r"-(?=\d)", "$-$", _latex(figure)) for figure in figures)
            lines.append(" & ".join([_latex(name), *cells]) + r" \\")
        lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex(self.caption)}}}"]
        return "\n".join([*lines, r"\end{table*}"])

    def csv(self) -> str:
        """A cell that a spreadsheet would run as a formula gets an apostrophe before it.

        A caption is the last column, so that every line is a row.
        """
        writer = csv.writer(stream := io.StringIO(), lineterminator="\r\n")
        writer.writerow([*self._full_headings(), *["caption"] * bool(self.caption)])
        writer.writerows(map(_inert, [*row, *filter(None, [self.caption])]) for row in self.rows)
        return stream.getvalue().removesuffix("\r\n")

    def html(self) -> str:
        import html

        def cells(tag: str, texts: Sequence[str]) -> str:
            return "".join(f'<{tag} dir="auto">{html.escape(text)}</{tag}>' for text in texts)

        centred = '<th colspan="{}" style="text-align:center">{}</th>'
        groups = "".join(centred.format(size, html.escape(name)) for name, _, size in self._spans())
        head = f"<tr>{groups}</tr>" * bool(groups) + f"<tr>{cells('th', self.headings)}</tr>"
        body = "".join(f"<tr>{cells('th', r[:1])}{cells('td', r[1:])}</tr>" for r in self.rows)
        caption = cells("caption", [self.caption] if self.caption else [])
        parts = f"{caption}<thead>{head}</thead><tbody>{body}</tbody>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{parts}</table>'

    def _full_headings(self) -> list[str]:
        groups = self.groups or [""] * len(self.headings)
        return [f"{a} {b}".strip() for a, b in zip(groups, self.headings, strict=True)]

    def _spans(self) -> Iterator[tuple[str, int, int]]:
        """Each group's name, first column and number of columns."""
        for name, run in groupby(enumerate(self.groups), key=lambda column: column[1]):
            columns = [at for at, _ in run]
            yield name, columns[0], len(columns)


def _line(text: str) -> str:
    return " ".join(text.split())


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _line(text))


def _inert(cell: str) -> str:
    """With an apostrophe, if a spreadsheet would run it as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _FIGURE.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
