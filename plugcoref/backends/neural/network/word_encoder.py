"""From an encoder's vectors to a state for each word, which detector and ranker share."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..config import NetworkConfig
from ..encoder.windows import stretches, windows
from .ops import Ops, Positions, Tensor
from .words import TABLE_SIZE

_WORDS_AT_ONCE = 3000


class WordEncoder:
    """Projects the vectors, adds discrete features, and runs a BiLSTM over the result."""

    def __init__(self, ops: Ops, config: NetworkConfig) -> None:
        self._ops, self._width, self._stretch = ops, config.width, config.stretch
        inputs, width = config.encoder.width, config.width
        self.mean = ops.weight("reader.mean", inputs, is_learnt=False)
        self.deviation = ops.weight("reader.deviation", inputs, start=1, is_learnt=False)
        self._project = ops.linear("reader.project", inputs, width)
        self._features = ops.embedding_bag("reader.features", TABLE_SIZE, width, 0.05)
        self.schemes = ops.weight("reader.schemes", len(config.schemes) + 1, width)  # 0 is any
        self._norm, self._lstm = (
            ops.layer_norm("reader.norm", width),
            ops.bilstm("reader.lstm", width),
        )
        self._input_dropout = ops.dropout(config.input_dropout)
        self._dropout = ops.dropout(config.later_dropout)

    def standardised(self, vectors: Tensor, columns: slice = slice(None)) -> Tensor:
        """A few dimensions of most encoders would otherwise drown the rest."""
        centred = vectors[:, columns] - self.mean[columns]
        centred /= self.deviation[columns]
        return centred

    def projected(self, standardised: Tensor) -> Tensor:
        return self._project(self._input_dropout(standardised))

    def states(
        self, projected: Callable[[slice], Tensor], features: Positions, scheme: int
    ) -> Tensor:
        """(words, 2 * width): each word's values before the BiLSTM and after it.

        `projected` gives those of some words, and `features` has the shape (words, features).
        """
        states = self._ops.empty(len(features), 2 * self._width)
        for start, end, keep_start, keep_end in windows(len(features), _WORDS_AT_ONCE):
            both = self.in_context(projected(slice(start, end)), features[start:end], scheme)
            states[keep_start:keep_end] = both[keep_start - start : keep_end - start]
        return states

    def in_context(
        self, projected: Tensor, features: Positions, scheme: int, texts: int = 1
    ) -> Tensor:
        """As `states`, at once, for the words of this many `texts` of one length."""
        ops, length = self._ops, len(features) // texts
        words = self._norm(projected + self._features(features) + self.schemes[scheme])
        runs, kept = stretches(length, self._stretch or length)
        numbers = np.arange(texts)[:, None]
        kept = (kept + runs.size * numbers).ravel()
        runs = (runs + length * numbers[:, None]).reshape(-1, runs.shape[1])
        context = ops.take(self._lstm(self._dropout(words), runs), kept)
        return self._dropout(ops.concat([words / 2, 2 * context], 1))
