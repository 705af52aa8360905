"""Remembers the values of arcs, so that a feature runs once an arc and not once an epoch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import numpy.typing as npt

from ..corpus import Document, Mention
from .values import Values, joined, missing

Keys = npt.NDArray[np.int64]  # an anaphor's number in the upper 32 bits, and an antecedent's

_SHARD_BITS = 41  # the arcs of 512 anaphors are kept together, so that adding some stays cheap


class ArcMemory:
    """The values of arcs that have been described. Graphs of the same documents can share one."""

    def __init__(self) -> None:
        self.texts: dict[int, str] = {}  # what each hash stands for
        self._numbers: dict[Document, dict[Mention, int]] = {}
        self._count = 0
        self._shards: dict[int, tuple[Keys, dict[str, Values]]] = {}

    def numbers_of(self, document: Document, mentions: Iterable[Mention]) -> list[int]:
        """A number for each mention, which is the same in every graph."""
        known, numbers = self._numbers.setdefault(document, {}), []
        for mention in mentions:
            if mention not in known:
                known[mention] = self._count = self._count + 1
            numbers.append(known[mention])
        return numbers

    def values(
        self, keys: Keys, compute: Callable[[npt.NDArray[np.intp]], dict[str, Values]]
    ) -> dict[str, Values]:
        """`compute` is given the positions of the keys that are new, in their order."""
        distinct, firsts, positions = np.unique(keys, return_index=True, return_inverse=True)
        shards, starts = np.unique(distinct >> _SHARD_BITS, return_index=True)
        parts = list(zip(shards.tolist(), np.split(distinct, starts[1:]), strict=False))
        is_new = [
            ~np.isin(wanted, self._shard(shard)[0], assume_unique=True) for shard, wanted in parts
        ]
        if len(new := np.sort(firsts[np.concatenate([np.zeros(0, bool), *is_new])])):
            self._add(keys[new], compute(new))
        found = [
            {name: values.at(np.searchsorted(known, wanted)) for name, values in table.items()}
            for shard, wanted in parts
            for known, table in [self._shard(shard)]
        ]
        names = found[0] if found else ()
        return {name: joined([part[name] for part in found]).at(positions) for name in names}

    def _shard(self, shard: int) -> tuple[Keys, dict[str, Values]]:
        return self._shards.get(shard) or (np.zeros(0, np.int64), {})

    def _add(self, keys: Keys, table: Mapping[str, Values]) -> None:
        for shard in np.unique(keys >> _SHARD_BITS).tolist():
            inside, (known, earlier) = keys >> _SHARD_BITS == shard, self._shard(shard)
            merged = np.concatenate([known, keys[inside]])
            order = np.argsort(merged)
            self._shards[shard] = (
                merged[order],
                {
                    name: joined([earlier.get(name, missing(len(known))), values.at(inside)]).at(
                        order
                    )
                    for name, values in table.items()
                },
            )
