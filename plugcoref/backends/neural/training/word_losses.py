"""The losses of what the network says of each word: tags, heads of spans, zeros and syntax."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn

from ..network.detector import MentionDetector
from ..network.parser import ParseScores
from ..network.parses import Parse
from ..network.tags import span_words
from ..network.tensors import indices, segment_logsumexp
from .targets import Targets


def detector_loss(
    detector: MentionDetector, states: Tensor, bounds: Sequence[int], targets: Targets
) -> Tensor:
    numbers = {tag: at for at, tag in enumerate(detector.tags)}
    tags = indices([numbers[tag] for tag in targets.tags], states)
    loss = crf_loss(detector, detector.emissions(states), tags, bounds)
    if long := [span for span in targets.spans if span[0] < span[1]]:
        words = span_words(long)
        scores = detector.head_scores(states, words)
        gold = scores[
            indices(words.offsets + np.array([head - first for first, _, head in long]), states)
        ]
        loss = (
            loss
            + (segment_logsumexp(scores, indices(words.owners, states), len(long)) - gold).sum() / 2
        )
    if len(detector.zeros) > 1:
        labels = np.zeros(len(states), np.int64)
        for at, label in targets.zeros.items():
            labels[at] = detector.zeros.index(label) if label in detector.zeros else 0
        loss = loss + 2 * _cross_entropy(detector.zero_scores(states).float(), labels)
    return loss


def crf_loss(
    detector: MentionDetector, emissions: Tensor, gold: Tensor, bounds: Sequence[int]
) -> Tensor:
    """The negative log-likelihood of the `gold` tags, (words,), among the well-nested taggings."""
    continues = torch.ones(len(gold), dtype=torch.bool, device=gold.device)
    continues[indices(bounds[:-1], gold)] = False
    path: Tensor = (detector.transitions[gold[1:], gold[:-1]] * continues[1:]).sum()
    return (
        log_partition(detector, emissions, bounds) - path - emissions.gather(1, gold[:, None]).sum()
    )


def log_partition(detector: MentionDetector, emissions: Tensor, bounds: Sequence[int]) -> Tensor:
    """The kernel gives its value and its gradient, so autograd sees a plane that has both."""
    lattice = detector.tagging(emissions, bounds).lattice()
    slopes = lattice.tag_probabilities(), lattice.transition_counts()
    for slope in slopes:
        slope[slope < 1e-12] = 0  # or denormal floats would slow the backward pass down
    pairs = zip((emissions, detector.transitions), slopes, strict=True)
    plane = torch.stack(
        [(scores * torch.from_numpy(slope).to(scores)).sum() for scores, slope in pairs]
    ).sum()
    return plane - plane.detach() + lattice.log_partition


def parser_loss(scores: ParseScores, gold: Parse) -> Tensor:
    terms = [_cross_entropy(*layer) for layer in zip(scores.tags, gold.tags, strict=True)]
    for batch, governors in scores.governors if gold.heads is not None else ():
        assert gold.heads is not None
        (words, starts), sizes = batch.real_words(), batch.real.sum(axis=1)
        wanted = gold.heads[words] - starts
        terms.append(_cross_entropy(governors, np.where(wanted < sizes.repeat(sizes), wanted, -1)))
    return torch.stack(terms).sum()


def _cross_entropy(scores: Tensor, wanted: npt.NDArray[np.int64]) -> Tensor:
    """A negative target is one that gold does not give."""
    targets = indices(np.maximum(wanted, -1), scores)
    return nn.functional.cross_entropy(scores, targets, reduction="sum", ignore_index=-1)
