"""Predicts tags, entity types and a dependency tree from the words' states.

As a side task it teaches the word encoder grammar. Its results give the attributes of mentions
their values in text that has no syntax.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .ops import Ops, Tensor, split
from .parses import PARSER_WIDTH, REACH, Batch, Inventories, Parse, sentence_batches

_WORDS_AT_ONCE = 8192  # the hidden layer of a whole book would be the peak of its memory


class ParseScores(NamedTuple):
    """The parser's scores. A root is its own governor."""

    tags: list[Tensor]  # for each layer: (words, its values)
    governors: Iterable[tuple[Batch, Tensor]]  # (a batch's real words, its longest sentence)


class SyntaxPredictor:
    """`inventories` are the values of each predicted layer."""

    def __init__(self, ops: Ops, width: int, inventories: Inventories) -> None:
        self._ops, self.inventories, hidden = ops, inventories, 4 * PARSER_WIDTH
        self._hidden = ops.linear("parser.hidden", width, hidden)
        self._queries = ops.linear("parser.queries", hidden, PARSER_WIDTH)
        self._keys = ops.linear("parser.keys", hidden, PARSER_WIDTH)
        self._offsets = ops.linear("parser.offsets", PARSER_WIDTH, 2 * REACH + 1)
        self._tags = ops.linear("parser.tags", hidden, sum(map(len, inventories.values())))

    def scores(self, states: Tensor, bounds: Sequence[int]) -> ParseScores:
        """Each batch of governors is scored only as it is asked for."""
        ops = self._ops
        sizes = [len(values) for values in self.inventories.values()]
        tags, queries, keys = (
            ops.empty(len(states), width) for width in (sum(sizes), PARSER_WIDTH, PARSER_WIDTH)
        )
        for start in range(0, len(states), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            hidden = ops.relu(self._hidden(states[part]))
            tags[part], queries[part] = self._tags(hidden), self._queries(hidden)
            keys[part] = self._keys(hidden)
        offsets = self._offsets(queries)

        def governors(batch: Batch) -> Tensor:
            own, others, steps = (ops.take(part, batch.words) for part in (queries, keys, offsets))
            scores = own @ others.swapaxes(1, 2) / PARSER_WIDTH**0.5 + ops.take_along(
                steps, batch.steps
            )
            scores = ops.where(batch.real[:, None], ops.single(scores), -1e4)
            return ops.take(scores.reshape(batch.real.size, -1), np.flatnonzero(batch.real))

        batches = ((batch, governors(batch)) for batch in sentence_batches(bounds))
        return ParseScores(split(tags, sizes), batches)

    def best(self, scores: ParseScores) -> Parse:
        heads = np.empty(len(scores.tags[0]), np.int64)
        for batch, governors in scores.governors:
            words, starts = batch.real_words()
            heads[words] = starts + self._ops.numpy(governors).argmax(axis=1)
        return Parse(heads, [self._ops.numpy(layer).argmax(axis=1) for layer in scores.tags])
