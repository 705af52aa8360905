"""The mentions that the detector offers the ranker, and how sure it is of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...corpus import Mention
from ...corpus.spans import Nesting, Span
from .arrays import Array
from .tags import mean_tagging, to_spans
from .words import Words

if TYPE_CHECKING:
    from .inference.network import ArrayNetwork
    from .network import Network

DOUBTS = 2
_NEGLIGIBLE = 0.01  # as a probability

Doubts = Mapping[Span, tuple[float, float]]
"""Logarithms of two probabilities: that a span is a mention, and that its head heads one."""


class Candidates(NamedTuple):
    best: list[Mention]  # those of the best tagging
    others: list[Mention]  # which are mentions only if the ranker links them
    doubts: Doubts


def candidates(
    networks: Sequence[Network | ArrayNetwork], words: Words, states: Sequence[Any]
) -> Candidates:
    """A head that the best tagging lacks gets one more candidate, if it is probable enough.

    There is one network, or an ensemble's, and each has its `states` of the words.
    """
    detectors = [network.detector for network in networks if network.detector]

    def mentions(spans: Sequence[Span]) -> dict[Span, Mention]:
        headed = detectors[0].with_heads(states[0], spans) if spans else []
        return {span[:2]: words.mention(*span) for span in headed}

    rows = zip(detectors, states, strict=True)
    tagging = mean_tagging([detector.tagging(own, words.bounds) for detector, own in rows])
    best = to_spans(tagging.best(fmean(network.config["mention_bonus"] for network in networks)))
    if (least := networks[0].config.get("candidate_probability")) is None:
        return Candidates(list(mentions(best).values()), [], {})
    probabilities = dict.fromkeys(best, _NEGLIGIBLE) | tagging.span_probabilities(_NEGLIGIBLE)
    found, of_heads = mentions(list(probabilities)), Counter[int | None]()
    for span, mention in found.items():
        of_heads[mention.head] += probabilities[span]  # type: ignore[assignment]
    kept, heads = Nesting(best), {found[span].head for span in best}
    others = []
    for span in sorted(found, key=probabilities.__getitem__, reverse=True):
        head = found[span].head
        if head not in heads and of_heads[head] >= least and kept.take(span):
            heads.add(head)
            others.append(span)
    spans = [*best, *others]
    pairs = [(probabilities[span], min(of_heads[found[span].head], 1)) for span in spans]
    doubts = dict(zip(spans, map(tuple, np.log(pairs).tolist()), strict=True))
    return Candidates([found[span] for span in best], [found[span] for span in others], doubts)


def doubts_of(doubts: Doubts, words: Words, mentions: Sequence[Mention]) -> Array:
    """(mentions, DOUBTS). There is no doubt of a zero, or of a mention that was given."""
    empty, sure = words.document.empty_nodes, (0.0,) * DOUBTS
    rows = [sure if m.head in empty else doubts.get(words.span(m)[:2], sure) for m in mentions]
    return np.array(rows, np.float32).reshape(-1, DOUBTS)
