"""Predicts tags, entity types and a dependency tree from the words' states.

As a side task it teaches the reader grammar. Its results give the attributes of mentions their
values in text that has no syntax.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .layers import indices
from .parses import PARSER_WIDTH, REACH, Parse, sentence_batches


class Parser(nn.Module):
    """`inventories` are the values of each predicted layer. `bounds` are the sentences' starts."""

    def __init__(self, width: int, inventories: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.inventories = inventories
        self.hidden = nn.Linear(width, 4 * PARSER_WIDTH)
        self.queries, self.keys = (
            nn.Linear(4 * PARSER_WIDTH, PARSER_WIDTH),
            nn.Linear(4 * PARSER_WIDTH, PARSER_WIDTH),
        )
        self.offsets = nn.Linear(PARSER_WIDTH, 2 * REACH + 1)
        self.tags = nn.Linear(4 * PARSER_WIDTH, sum(map(len, inventories.values())))

    def _scores(self, states: Tensor, bounds: Sequence[int]) -> tuple[list[Tensor], list[Tensor]]:
        """Of each layer's values, and for each batch of sentences, of the words' governors.

        A root is its own governor.
        """
        hidden = self.hidden(states).relu()
        tags = self.tags(hidden).float().split([*map(len, self.inventories.values())], dim=1)
        queries, keys, governors = self.queries(hidden), self.keys(hidden), []
        offsets = self.offsets(queries)
        for batch in sentence_batches(bounds):
            words, steps = indices(batch.words, states), indices(batch.steps, states)
            scores = queries[words] @ keys[words].transpose(1, 2) / PARSER_WIDTH**0.5
            scores = scores + offsets[words].gather(2, steps.expand(len(words), -1, -1))
            real = indices(batch.real, states).bool()
            governors.append(scores.float().masked_fill(~real[:, None], -1e4)[real])
        return list(tags), governors

    def forward(
        self, states: Tensor, bounds: Sequence[int], gold: Parse | None = None
    ) -> tuple[Parse, Tensor]:
        """The prediction, and its loss against `gold`."""
        tags, governors = self._scores(states, bounds)
        heads, loss = np.empty(len(states), np.int64), states.new_zeros((), dtype=torch.float32)
        for batch, scores in zip(sentence_batches(bounds), governors, strict=True):
            words, starts = batch.real_words()
            heads[words] = starts + scores.argmax(dim=1).cpu().numpy()
            if gold and gold.heads is not None:
                wanted, sizes = gold.heads[words] - starts, batch.real.sum(axis=1)
                loss = loss + _wrong(scores, np.where(wanted < sizes.repeat(sizes), wanted, -1))
        for scores, wanted in zip(tags, gold.tags, strict=True) if gold else ():
            loss = loss + _wrong(scores, wanted)
        return Parse(heads, [scores.argmax(dim=1).cpu().numpy() for scores in tags]), loss


def _wrong(scores: Tensor, wanted: np.typing.NDArray[np.int64]) -> Tensor:
    """A negative target is one that gold does not give."""
    targets = indices(np.maximum(wanted, -1), scores)
    return nn.functional.cross_entropy(scores, targets, reduction="sum", ignore_index=-1)
