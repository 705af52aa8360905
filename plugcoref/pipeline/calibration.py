"""Turns a clusterer's confidence in its links into probabilities that hold on the dev data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt

from ..corpus import Annotated, Annotation
from ..search.examples import gold_of

_SURE = 1e-4  # how near to 0 or 1 a confidence may be


def judged_links(pairs: Iterable[tuple[Annotated, Annotated]]) -> Iterator[tuple[float, bool]]:
    """From keys and responses, each link's probability and whether its two mentions corefer."""
    for key, (document, annotation) in pairs:
        mentions = annotation.mentions
        gold = gold_of(document, mentions, key, Counter()).entities[1:].tolist()
        entities = dict(zip(mentions, gold, strict=True))
        for link in annotation.links:
            if link.probability is not None and link.antecedent:
                yield link.probability, -1 < entities[link.anaphor] == entities[link.antecedent]


def fit_calibration(judged: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """Platt's slope and intercept, drawn toward no change where links are few."""
    from scipy.optimize import minimize

    confidences, right = np.array(judged).T
    odds = _log_odds(confidences)

    def loss(line: npt.NDArray[np.float64]) -> float:
        scores = line[0] * odds + line[1]
        return float(
            (np.logaddexp(0, scores) - right * scores).sum() + np.square(line - (1, 0)).sum()
        )

    slope, intercept = minimize(loss, np.array([1.0, 0.0])).x.tolist()
    return round(slope, 3), round(intercept, 3)


def calibrated(annotation: Annotation, line: Sequence[float]) -> Annotation:
    if any(link.probability is None for link in annotation.links):
        return annotation
    odds = _log_odds(np.array([link.probability for link in annotation.links]))
    rows = zip(
        annotation.links, (1 / (1 + np.exp(-line[0] * odds - line[1]))).tolist(), strict=True
    )
    return replace(annotation, links=tuple(link._replace(probability=p) for link, p in rows))


def _log_odds(values: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    values = values.clip(_SURE, 1 - _SURE)
    return np.log(values / (1 - values))
