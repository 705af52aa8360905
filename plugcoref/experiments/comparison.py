"""Systems side by side: their means over seeds, and how surely each differs from the first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..corpus import Annotated
from ..evaluation import Scores
from ..evaluation.significance import estimates, holm
from ..util.errors import PlugcorefError
from ..util.files import StrPath, write_text
from . import tabulating
from .system import Run, System


class Comparison(Mapping[str, System]):
    """What `compare` returns. It can also be made of any systems' scores, one or a list for each.

    >>> import plugcoref
    >>> from plugcoref.data import sample_path
    >>> perfect = plugcoref.score(sample_path("dev"), sample_path("dev"))
    >>> plugcoref.Comparison({"one": perfect, "other": [perfect, perfect]})["other"].p
    1.0
    """

    def __init__(self, systems: Mapping[str, Scores | Sequence[Scores] | System]) -> None:
        rows = [_system(name, given) for name, given in systems.items()]
        if not rows or not all(row.runs for row in rows):
            raise PlugcorefError("a comparison needs one or more systems, each with scores")
        kinds = {_ground(run.scores) for row in rows for run in row.runs}
        if len(kinds) > 1:
            raise PlugcorefError("systems can be compared only on one key, under one protocol")
        self._systems = {row.name: row for row in _tested(rows)}
        self.key: Sequence[Annotated] = ()
        """The documents that were compared on."""
        self.selection: Comparison | None = None
        """All the systems, on the documents that these were chosen on."""
        self._setting = ""

    def __getitem__(self, name: str) -> System:
        return self._systems[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._systems)

    def __len__(self) -> int:
        return len(self._systems)

    @property
    def best(self) -> System:
        return max(self.values(), key=lambda system: system.conll)

    @property
    def caption(self) -> str:
        """The data, the protocol, the seeds and the test."""
        return tabulating.caption(list(self.values()), self._setting)

    def table(self, format: str = "md") -> str:
        """Recall, precision and F1 of the three metrics and their average, as tex, csv or md."""
        return tabulating.full_table(list(self.values()), self.caption, format)

    def write_table(self, path: StrPath) -> None:
        """In the format that the name ends in."""
        text = self.table(tabulating.format_of(path))
        with write_text(path) as stream:
            stream.write(f"{text}\n")

    def to_dict(self) -> dict[str, Any]:
        """What `plugcoref compare -json` prints."""
        runs = next(iter(self.values())).runs
        return {
            "protocol": str(runs[0].scores.protocol),
            "caption": self.caption,
            "seeds": [run.seed for run in runs],
            "approaches": [system.to_dict() for system in self.values()],
            **({"selection": self.selection.to_dict()} if self.selection else {}),
        }

    def __str__(self) -> str:
        own = tabulating.summary(list(self.values()), self.caption)
        return f"{self.selection}\n\n{own}" if self.selection else own

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self)}>"

    def _repr_html_(self) -> str:
        return (self.selection._repr_html_() if self.selection else "") + self.table("html")


def _system(name: str, given: Scores | Sequence[Scores] | System) -> System:
    if isinstance(given, System):
        return System(name, given.runs, given.options)
    return System(name, [Run(each) for each in ([given] if isinstance(given, Scores) else given)])


def _ground(scores: Scores) -> object:
    """What two scores must share to be compared."""
    protocol = replace(scores.protocol, gold_inputs=(), supplied_inputs=())
    return protocol, tuple((name, part.counts("mentions")[1]) for name, part in scores.documents)


def _tested(rows: Sequence[System]) -> list[System]:
    first, *others = rows
    others = [replace(row, gain=row.conll - first.conll) for row in others]
    if len(first.runs[0].scores.documents) < 2:
        return [first, *others]
    (own, _), *found = estimates([[run.scores for run in row.runs] for row in rows])
    corrected = holm([gain.p for _, gain in found])
    return [
        replace(first, interval=_as_scores(own.interval)),
        *(
            replace(
                row,
                interval=_as_scores(mean.interval),
                gain_interval=gain.interval,
                p=p,
                p_uncorrected=gain.p,
            )
            for row, (mean, gain), p in zip(others, found, corrected, strict=True)
        ),
    ]


def _as_scores(interval: tuple[float, float]) -> tuple[float, float]:
    return max(interval[0], 0.0), min(interval[1], 100.0)
