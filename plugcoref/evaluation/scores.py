"""Scores in percent, with their uncertainty."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import accumulate, pairwise, starmap
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ..util.errors import PlugcorefError
from ..util.tables import Table
from .metrics import COUNTED, RELATIONS
from .protocol import Protocol

Floats = npt.NDArray[np.float64]

TITLES = {
    "muc": "MUC",
    "bcub": "B-cubed",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "mor": "MOR",
    "zero": "Zeros",
    "mentions": "Mentions",
    "bridging": "Bridging",
    "bridging_anaphors": "Bridging anaphors",
    "split": "Split antecedents",
}
_RARE = ("zero", *RELATIONS)  # which are averaged over the datasets whose keys have any
_BLOCK = 1 << 21  # resampling weights held at once


class Score(NamedTuple):
    """One metric's recall, precision and F1, in percent."""

    recall: float
    precision: float
    f1: float


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    ratio: Floats = np.divide(
        numerator, denominator, np.zeros(np.shape(numerator)), where=denominator > 0
    )
    return ratio


def _percentages(totals: Floats, metric: str, reference: str) -> Floats:
    """Recall, precision and F1 on the last axis, from counts on the last two."""
    if metric == "conll":
        three = (_percentages(totals, name, reference) for name in ("muc", "bcub", "ceafe"))
        return sum(three, np.zeros(3)) / 3
    if metric == "blanc":
        # A kind of link is left out if the key has none; for CorefUD, if neither side has.
        total, kinds = np.zeros(3), np.zeros(1)
        for name in ("coreference_links", "non_coreference_links"):
            counts = totals[..., COUNTED.index(name), :]
            present = counts[..., 1:2] + (reference == "corefud") * counts[..., 3:4] > 0
            total, kinds = total + present * _percentages(totals, name, reference), kinds + present
        return _ratio(total, kinds)
    if metric not in COUNTED:
        raise PlugcorefError(f"unknown metric {metric!r}; choose from conll, {', '.join(TITLES)}")
    counts = totals[..., COUNTED.index(metric), :]
    recall, precision = (
        _ratio(counts[..., 0], counts[..., 1]),
        _ratio(counts[..., 2], counts[..., 3]),
    )
    return 100 * np.stack(
        [recall, precision, _ratio(2 * recall * precision, recall + precision)], -1
    )


def conll_of(totals: Floats) -> float:
    return float(_percentages(totals, "conll", "conll")[2])


class Scores(Mapping[str, Score]):
    """The result of a scoring, with a `Score` for each metric.

    The metrics are muc, bcub, ceafe, ceafm, blanc, lea, mor, zero and mentions. Those of
    relations, bridging, bridging_anaphors and split, are listed only if the response has any.
    """

    def __init__(
        self,
        protocol: Protocol,
        names: Sequence[str],
        counts: Floats,
        datasets: Mapping[str, Scores] | None = None,
    ) -> None:
        self.protocol = protocol
        self.datasets = dict(datasets or {})
        """The scores of several datasets by name, if every figure here is the mean of theirs."""
        self._names = list(names)
        self._counts = counts  # by document, counted metric, and the four counts
        sizes = [len(each._names) for each in self.datasets.values()] or [len(names)]
        self._datasets = list(starmap(slice, pairwise(accumulate(sizes, initial=0))))

    def __getitem__(self, metric: str) -> Score:
        if metric not in TITLES:
            raise KeyError(metric)
        return Score(*self._figures(metric, np.ones(len(self._names))).tolist())

    def _figures(self, metric: str, weights: Floats, other: Scores | None = None) -> Floats:
        """With these weights of the documents, and what they lack of 1 as those of `other`'s."""
        counted = [
            own
            for own in self._datasets
            if metric not in _RARE or self._counts[own, COUNTED.index(metric), 1].any()
        ]
        figures = []
        for own in counted or self._datasets:
            totals = np.tensordot(weights[..., own], self._counts[own], 1)
            if other is not None:
                totals += np.tensordot(1 - weights[..., own], other._counts[own], 1)
            figures.append(_percentages(totals, metric, self.protocol.reference))
        return np.mean(figures, axis=0)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[str]:
        return (name for name in TITLES if name not in RELATIONS or self.counts(name)[3])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B-cubed and CEAF-e."""
        return fmean(conll_of(self._counts[own].sum(axis=0)) for own in self._datasets)

    @property
    def documents(self) -> list[tuple[str, Scores]]:
        """The name and scores of each document, or of each topic if entities span documents."""
        return [
            (name, Scores(self.protocol, [name], self._counts[at : at + 1]))
            for at, name in enumerate(self._names)
        ]

    def counts(self, metric: str) -> tuple[float, float, float, float]:
        """Recall's numerator and denominator, then precision's. BLANC has no single set."""
        if metric not in COUNTED:
            raise PlugcorefError(f"{metric!r} has no counts")
        a, b, c, d = self._counts[:, COUNTED.index(metric)].sum(axis=0).tolist()
        return a, b, c, d

    def interval(
        self, metric: str = "conll", *, level: float = 0.95, samples: int = 10_000, seed: int = 0
    ) -> tuple[float, float]:
        """A confidence interval for F1: the percentile bootstrap over documents."""
        size, random = self._resampling_size(), np.random.default_rng(seed)
        values = [
            self._figures(metric, resamples(self, random, rows))[..., 2]
            for rows in _blocks(samples, size)
        ]
        low, high = np.quantile(np.concatenate(values), [(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)

    def p_value(
        self, other: Scores, metric: str = "conll", *, samples: int = 10_000, seed: int = 0
    ) -> float:
        """How likely so large a difference in F1 is by chance: a two-sided, paired test that
        swaps the two responses' documents at random (approximate randomisation)."""
        if self._names != other._names:
            raise PlugcorefError("a paired test needs two responses to the same key")
        size, random = self._resampling_size(), np.random.default_rng(seed)

        def differences(kept: Floats) -> Floats:
            return np.abs(self._figures(metric, kept, other) - other._figures(metric, kept, self))[
                ..., 2
            ]

        observed, as_large = differences(np.ones(size)), 0
        for rows in _blocks(samples, size):
            kept = 1 - random.integers(0, 2, (rows, size)).astype(float)
            as_large += int((differences(kept) >= observed - 1e-9).sum())
        return (as_large + 1) / (samples + 1)

    def _resampling_size(self) -> int:
        if len(self._names) < 2:
            unit = (
                "topics (use the scope topic)" if self.protocol.scope == "corpus" else "documents"
            )
            raise PlugcorefError(f"intervals and significance need two or more {unit}")
        return len(self._names)

    def to_dict(self) -> dict[str, Any]:
        """What `plugcoref-score -json` prints."""
        protocol = {
            n: list(v) if isinstance(v, tuple) else v for n, v in asdict(self.protocol).items()
        }
        metrics = {name: score._asdict() for name, score in self.items()}
        return {**metrics, "conll": self.conll, "protocol": protocol}

    def __str__(self) -> str:
        return f"Protocol: {self.protocol}\n{table(self.to_dict(), zeros=any(self.counts('zero')))}"

    def __repr__(self) -> str:
        return f"<Scores: CoNLL F1 {self.conll:.2f}; {self.protocol}>"

    def _repr_html_(self) -> str:
        shown = (name for name in self if name != "zero" or any(self.counts(name)))
        rows = [[TITLES[name], *(f"{value:.2f}" for value in self[name])] for name in shown]
        rows.append(["CoNLL", "", "", f"{self.conll:.2f}"])
        return Table(["", "recall", "precision", "F1"], rows, f"Protocol: {self.protocol}").html()


def resampled_conll(scores: Scores, weights: Floats) -> Floats:
    """For each row of `weights`, which has a column for each document."""
    return scores._figures("conll", weights)[..., 2]


def resamples(scores: Scores, random: np.random.Generator, rows: int, fewer: int = 0) -> Floats:
    """How often each document is drawn, among those of its own dataset: (rows, documents)."""
    sizes = (own.stop - own.start for own in scores._datasets)
    draws = [random.multinomial(max(1, n - fewer), [1 / n] * n, rows) for n in sizes]
    return np.hstack(draws).astype(float)


def macro_scores(by_name: Mapping[str, Scores]) -> Scores:
    """As one result, whose figures, intervals and tests are those of their macro average."""
    if len(datasets := list(by_name.values())) == 1:
        return datasets[0]
    names = [name for scores in datasets for name in scores._names]
    counts = np.concatenate([scores._counts for scores in datasets])
    gold = tuple(sorted({name for scores in datasets for name in scores.protocol.gold_inputs}))
    protocol = replace(datasets[0].protocol, gold_inputs=gold)
    return Scores(protocol, names, counts, by_name)


def _blocks(samples: int, size: int) -> list[int]:
    step = max(1, _BLOCK // size)
    return [min(step, samples - start) for start in range(0, samples, step)]


def table(scores: Mapping[str, Any], *, zeros: bool) -> str:
    shown = [name for name in TITLES if name in scores and (zeros or name != "zero")]
    rows = [[TITLES[name], *(f"{value:.2f}" for value in scores[name].values())] for name in shown]
    rows[shown.index("mentions")].append("  (detection, singletons included)")
    rows.append(["CoNLL F1", "", "", f"{scores['conll']:.2f}"])
    return Table(["", "recall", "precision", "F1"], rows).plain()


def macro_average(datasets: Sequence[Scores]) -> dict[str, Any]:
    """The unweighted mean of each figure over datasets, in the shape of `Scores.to_dict()`.

    The scores of zeros and of relations are averaged over the datasets whose keys have any.
    """
    if not datasets:
        raise PlugcorefError("there are no scores to average")
    average: dict[str, Any] = {}
    for name in (name for name in TITLES if any(name in [*scores] for scores in datasets)):
        counted = [s for s in datasets if name not in _RARE or s.counts(name)[1]] or datasets
        average[name] = Score(*np.mean([s[name] for s in counted], axis=0).tolist())._asdict()
    average["conll"] = sum(scores.conll for scores in datasets) / len(datasets)
    protocols = [scores.to_dict()["protocol"] for scores in datasets]
    average["protocol"] = {
        name: value if all(other[name] == value for other in protocols) else "mixed"
        for name, value in protocols[0].items()
    }
    return average
