"""What the arc scores are trained on. Each takes scores of (arcs, labels), and gives a scalar."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from ....graph.graph import MentionGraph, sought_entities
from ....search.approach import Approach
from ....search.decoding import softmax_choices
from ....search.examples import Example, cost_augmented_update
from ....util.errors import PlugcorefError
from ....util.plugin_errors import plugin_errors
from ..network.ranker import Ranker
from ..network.tensors import in_double, indices, segment_logsumexp


def marginal(approach: Approach, example: Example, scores: Tensor, cost_scaling: float) -> Tensor:
    """The negative log-probability of all the targets in each choice, with costs as margins."""
    arcs = example.arcs
    if (bounds := softmax_choices(approach, arcs)) is None:
        raise PlugcorefError(
            "the marginal loss needs a built-in decoder, or substructures that each choose one "
            "arc of one anaphor; use -loss hinge"
        )
    choices = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds) * scores.shape[1])
    targets = np.flatnonzero(example.targets)
    learnable = indices(np.unique(choices[targets]), scores)
    flat = scores.ravel() + cost_scaling * torch.as_tensor(example.costs.ravel()).to(scores)
    everything = segment_logsumexp(flat, indices(choices, scores), len(bounds))
    right = flat[indices(targets, scores)], indices(choices[targets], scores)
    return (everything - segment_logsumexp(*right, len(bounds)))[learnable].sum()


def hinge(approach: Approach, example: Example, scores: Tensor, cost_scaling: float) -> Tensor:
    """By how much the decoder's cost-augmented prediction beats its best gold structure."""
    values, offsets = in_double(scores.detach()).numpy(), example.arcs.offsets.tolist()
    signs = np.zeros(values.shape, dtype=np.float32)
    with plugin_errors(approach.decode):
        for substructure in example.learnable.tolist():
            start, end = offsets[substructure : substructure + 2]
            gold, predicted = cost_augmented_update(
                approach, example, start, end, values[start:end], cost_scaling
            )
            signs[start:end].ravel()[gold] = -1
            signs[start:end].ravel()[predicted] = 1
    return signed(example, scores, signs, cost_scaling)


def signed(
    example: Example, scores: Tensor, signs: npt.NDArray[np.float32], cost_scaling: float
) -> Tensor:
    """The hinge, given +1 for each arc that only the prediction has, and -1 for gold's."""
    signs = signs.reshape(example.costs.shape)
    margin = cost_scaling * float((signs * example.costs).sum())
    return (scores * torch.as_tensor(signs).to(scores)).sum() + margin


def coarse(ranker: Ranker, nodes: Tensor, graph: MentionGraph) -> Tensor:
    """The negative log-probability that the coarse pass gives to each anaphor's antecedents."""
    loss = nodes.new_zeros((), dtype=torch.float32)
    entities, sought = graph.gold_entities, sought_entities(graph)
    for rows, columns, scores in ranker.coarse_blocks(nodes):
        corefer = (sought[rows, None] == entities[columns]) & (entities[columns] >= 0)
        right = torch.tensor(corefer, device=nodes.device) & scores.isfinite()
        anaphoric = right.any(dim=1)
        scores, right = scores[anaphoric], right[anaphoric]
        loss = loss - (scores.masked_fill(~right, -np.inf).logsumexp(1) - scores.logsumexp(1)).sum()
    return loss
