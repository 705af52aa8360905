"""From an encoder's vectors to a state for each word, which detector and ranker share."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from .layers import LATER_DROPOUT, Dropout, indices
from .windows import stretches, windows
from .words import READER_WINDOW, TABLE_SIZE


class Reader(nn.Module):
    """With a `stretch`, the BiLSTM reads overlapping runs of that many words as one batch."""

    def __init__(
        self, encoder_width: int, width: int, schemes: int, stretch: int | None, dropout: float
    ) -> None:
        super().__init__()
        self.stretch = stretch
        self.mean: Tensor
        self.deviation: Tensor
        self.register_buffer("mean", torch.zeros(encoder_width))
        self.register_buffer("deviation", torch.ones(encoder_width))
        self.project = nn.Linear(encoder_width, width)
        self.features = nn.EmbeddingBag(TABLE_SIZE, width, mode="sum")
        self.schemes = nn.Parameter(torch.zeros(schemes + 1, width))  # 0 stands for any
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True, batch_first=True)
        self.input_dropout, self.dropout = Dropout(dropout), Dropout(LATER_DROPOUT * dropout)
        nn.init.normal_(self.features.weight, std=0.05)

    def standardised(self, vectors: Tensor, columns: slice = slice(None)) -> Tensor:
        mean = self.mean[columns]
        return vectors[:, columns].to(mean, copy=True).sub_(mean).div_(self.deviation[columns])

    def forward(self, vectors: Tensor, features: Tensor, scheme: int) -> Tensor:
        """From (words, encoder width) and (words, features a word) to (words, 2 * width).

        A word's state is its values before the BiLSTM and after it.
        """
        states = self.mean.new_empty(len(vectors), 2 * self.norm.normalized_shape[0])
        for start, end, keep_start, keep_end in windows(len(vectors), READER_WINDOW):
            words = self.project(self.input_dropout(self.standardised(vectors[start:end])))
            words = words + self.features(features[start:end]) + self.schemes[scheme]
            words = self.norm(words)
            with torch.autocast(words.device.type, enabled=False):
                context = self._context(self.dropout(words).float())
            both = self.dropout(torch.cat([words / 2, 2 * context], dim=1))
            states[keep_start:keep_end] = both[keep_start - start : keep_end - start]
        return states

    def _context(self, words: Tensor) -> Tensor:
        if not self.stretch:
            return self.lstm(words[None])[0][0]  # type: ignore[no-any-return]
        batch, kept = (indices(places, words) for places in stretches(len(words), self.stretch))
        return self.lstm(words[batch])[0].flatten(0, 1)[kept]  # type: ignore[no-any-return]
