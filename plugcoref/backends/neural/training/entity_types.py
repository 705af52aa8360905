"""A side task: the type of each mention's entity, where the training corpus gives one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ....corpus import Annotation, Mention
from ..network.tensors import indices
from .documents import TrainingDocument

_MOST = 30  # types; a corpus that has more uses the field for something else


def common_types(items: Sequence[TrainingDocument]) -> list[str]:
    counts = Counter(e.type for item in items for e in item.gold.annotation.entities if e.type)
    return [kind for kind, _ in counts.most_common(_MOST)] if len(counts) > 1 else []


class TypeTask(nn.Module):
    """It only shapes the mentions' vectors, so no model file has it."""

    def __init__(self, width: int, types: Sequence[str]) -> None:
        super().__init__()
        self._numbers = {kind: number for number, kind in enumerate(types, 1)}
        self.weight = nn.Parameter(torch.zeros(len(types) + 1, width))

    def forward(self, vectors: Tensor, mentions: Sequence[Mention], gold: Annotation) -> Tensor:
        """The loss, which is 0 in a document without types. A wrong mention has none."""
        numbers = {
            mention.head: self._numbers[entity.type]
            for entity in gold.entities
            if entity.type in self._numbers
            for mention in entity.mentions
        }
        right = indices([numbers.get(mention.head, 0) for mention in mentions], vectors)
        logits = nn.functional.linear(vectors, self.weight).float()
        return nn.functional.cross_entropy(logits, right, reduction="sum") * bool(numbers)
