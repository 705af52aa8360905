"""One row of a comparison, and its runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from ..corpus import Annotated
from ..evaluation import Scores, macro_average
from ..history import History


@dataclass(frozen=True)
class Run:
    """One seed of one system. Under cross-validation it has a history for each fold."""

    scores: Scores
    seed: int | None = None
    response: Sequence[Annotated] = field(default=(), repr=False)
    histories: Sequence[History] = field(default=(), repr=False)
    seconds: float | None = None  # of CPU time, for one training


@dataclass(frozen=True)
class System:
    """A row of a `Comparison`. `gain` is over the first row, and `p` is corrected by Holm's method.

    Intervals are at 95%. They and `p` are None where there is only one document to resample.
    """

    name: str
    runs: Sequence[Run] = field(repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)  # those that were varied
    interval: tuple[float, float] | None = None
    gain: float | None = None
    gain_interval: tuple[float, float] | None = None
    p: float | None = None
    p_uncorrected: float | None = None

    @property
    def conll(self) -> float:
        """The mean over seeds."""
        return fmean(run.scores.conll for run in self.runs)

    @property
    def deviation(self) -> float | None:
        return stdev(run.scores.conll for run in self.runs) if len(self.runs) > 1 else None

    @property
    def median(self) -> Run:
        """The run that stands for the others in a report; of two in the middle, the worse."""
        return sorted(self.runs, key=lambda run: run.scores.conll)[(len(self.runs) - 1) // 2]

    def to_dict(self) -> dict[str, Any]:
        seconds = [run.seconds for run in self.runs if run.seconds is not None]
        figures = ("conll", "deviation", "interval", "gain", "gain_interval", "p", "p_uncorrected")
        return {
            "approach": self.name,
            "options": {name: _as_json(value) for name, value in self.options.items()},
            **{name: getattr(self, name) for name in figures},
            "by_seed": [run.scores.conll for run in self.runs],
            "median_seed": self.median.seed,
            "seconds": min(seconds, default=None),  # the first run also prepares the documents
            "scores": macro_average([run.scores for run in self.runs]),
        }


def _as_json(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value if value is None or isinstance(value, str | int | float) else str(value)
