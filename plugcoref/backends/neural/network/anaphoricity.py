"""Clark and Manning's (2016) anaphoricity module, as the scorer of the arcs to the dummy."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ....corpus import Mention
from ....mentions import MentionTable
from ..encoder.dropout import Dropout
from .tensors import indices, span_means
from .words import Words

_WORD_WIDTH = 64
_TYPES = ("pronoun", "zero", "demonstrative", "name", "nominal", "verb")
_WORDS, _AVERAGES = 8, 5


class AnaphoricityModule(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.word = nn.Linear(width, _WORD_WIDTH)
        inputs = (_WORDS + _AVERAGES) * _WORD_WIDTH + len(_TYPES) + 3
        self.layers = nn.Sequential(
            *(nn.Linear(inputs, 256), nn.ReLU(), Dropout(0.25)),
            *(nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, labels)),
        )

    def forward(self, words: Words, states: Tensor, mentions: Sequence[Mention]) -> Tensor:
        """From `states`, (words, width), to (mentions, labels)."""
        table, size = MentionTable(words.syntax, mentions), len(words)
        first, last, head = np.array([words.span(m) for m in mentions], np.int64).reshape(-1, 3).T
        parent = np.array([-1 if at is None else words.anchor(at) for at in table["parent"]], int)
        # Five rows of zeros on each side stand for what is beyond the document.
        vectors = nn.functional.pad(self.word(states), (0, 0, 5, 5))
        places = [head, first, last, first - 2, first - 1, last + 1, last + 2, parent]
        parts = [vectors[indices(place + 5, states)] for place in places]
        bounds = np.array(words.bounds)
        sentence = np.searchsorted(bounds, head, "right")
        stretches = [(first - 5, first - 1), (last + 1, last + 5), (first, last)]
        for ends in [*stretches, (bounds[sentence - 1], bounds[sentence] - 1)]:
            parts.append(span_means(vectors, np.stack(ends, axis=1) + 5))
        parts.append(vectors.sum(0).expand(len(mentions), -1) / max(size, 1))
        features = [[kind == found for found in table["type"]] for kind in _TYPES]
        numbers = [np.log1p(last - first), head / max(size, 1), np.array(table["depth"]) > 0]
        parts.append(torch.tensor(np.array([*features, *numbers]).T).to(vectors))
        return self.layers(torch.cat(parts, dim=1))  # type: ignore[no-any-return]
