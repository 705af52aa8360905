"""The incremental interface: a mention is scored against the entities that are built so far."""

from __future__ import annotations

from collections.abc import Iterable
from operator import index
from typing import Any, NoReturn

import numpy as np

from .._ext.entities import Hypothesis
from ..graph import Arcs, GraphMention, MentionGraph
from ..graph.arrays import Flags, Floats
from ..util.errors import PlugcorefError, either
from .entity_arcs import EntityArcs

_UPDATES = ("early", "max-violation", "laso", "delayed-laso")  # in the order of the kernel's codes


class Entities:
    """A hypothesis of a document's entities, which `build_entities` is given and links.

    Every mention starts as an entity of its own. In training, scores include costs, and a wrong
    `link` is what the backend learns from. A `copy` learns nothing from its links.

    >>> def build_entities(entities):
    ...     for mention in entities.mentions:
    ...         entities.link(mention, entities.scores(mention).argmax())
    """

    def __init__(self, space: EntityArcs, hypothesis: Hypothesis) -> None:
        self._space, self._search, self._own = space, space.search, hypothesis

    @property
    def graph(self) -> MentionGraph:
        return self._space.graph

    @property
    def mentions(self) -> list[GraphMention]:
        """The mentions that have arcs and are not linked yet, in text order."""
        waiting = (self._own.ends > self._own.starts) & (self._own.choices < 0)
        return list(map(self.graph.system_mentions.__getitem__, np.flatnonzero(waiting).tolist()))

    @property
    def score(self) -> float:
        """The sum of its links' scores, each as it was when the link was made."""
        return self._own.score

    @property
    def is_training(self) -> bool:
        return self._space.supervision is not None

    @property
    def is_correct(self) -> bool:
        """In training, whether all its links are among the `targets`."""
        self._check_training("is_correct")
        return self._own.correct

    def arcs(self, mention: GraphMention) -> Arcs:
        return self._space.arcs_at(self._rows(mention))

    def scores(self, mention: GraphMention) -> Floats:
        """Each of the mention's arcs' score, plus that of the entity that it leads to: (arcs,)."""
        return self._search.scores(self._own, self._index(mention))

    def targets(self, mention: GraphMention) -> Flags:
        """In training, which of the mention's arcs are right: (arcs,)."""
        self._check_training("targets")
        return self._space.rows["targets"][self._rows(mention)].astype(bool)

    def members(self, mention: GraphMention) -> list[GraphMention]:
        """The mention's entity as it stands, in text order."""
        nodes = self.graph.system_mentions
        return [nodes[at] for at in self._search.members(self._own, self._index(mention))]

    def antecedent(self, mention: GraphMention) -> GraphMention:
        """Where its link leads, which in training may not be as asked. With none, the dummy."""
        arc = self._own.choices[self._index(mention)]
        return self.graph.system_mentions[self._space.rows["antecedents"][arc] if arc >= 0 else 0]

    def offer(self, mention: GraphMention, antecedents: Iterable[GraphMention]) -> None:
        """Replace the mention's arcs by one to each of any `antecedents`, and then the dummy."""
        at, others = self._unlinked(mention), dict.fromkeys(map(self._index, antecedents))
        if at in others:
            raise PlugcorefError(f"{mention} cannot be its own antecedent")
        self._space.offer(self._own, at, [*filter(None, others), 0])

    def link(self, mention: GraphMention, position: int | np.integer[Any] | GraphMention) -> None:
        """Take the mention's arc at `position`, which joins two entities or leads to the dummy.

        In place of a position it takes an antecedent, which is offered too if no arc leads there.
        """
        at = self._unlinked(mention)
        if isinstance(position, GraphMention):
            position = self._position_of(mention, position)
        position, count = index(position), self._own.ends[at] - self._own.starts[at]
        if not 0 <= position < count:
            raise PlugcorefError(f"{mention} has {count} arcs, and none at position {position}")
        self._search.link(self._own, self._own.starts[at] + position)

    def copy(self) -> Entities:
        """A hypothesis of its own. `build_entities` may return one, whose links are then taken."""
        self._search.check_idle()
        return Entities(self._space, self._own.copy())

    def update(self, gold: Entities, predicted: Entities) -> None:
        """In training, move the weights toward one hypothesis and away from another."""
        self._check_training("update")
        self._search.update(self._of_this_search(gold), self._of_this_search(predicted))

    def beam_search(self, width: int = 4, update: str = "early") -> None:
        """Link all mentions from left to right.

        `update` is "early", "max-violation", "laso" or "delayed-laso".
        """
        if update not in _UPDATES:
            raise PlugcorefError(f"update is {update!r}, and must be {either(_UPDATES)}")
        rows = self._space.rows
        if self._own.length or (rows["antecedents"] > rows["anaphors"]).any():
            raise PlugcorefError("beam_search needs unlinked mentions, with earlier antecedents")
        self._search.beam(self._own, width, _UPDATES.index(update))

    def __copy__(self) -> Entities:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Entities:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("entities belong to a running search, and cannot be pickled; use copy()")

    def _position_of(self, mention: GraphMention, antecedent: GraphMention) -> int:
        def listed() -> list[GraphMention]:
            return [other for _, other in self.arcs(mention)]

        if antecedent not in listed():
            self.offer(mention, [*listed(), antecedent])
        return listed().index(antecedent)

    def _rows(self, mention: GraphMention) -> slice:
        at = self._index(mention)
        return slice(self._own.starts[at], self._own.ends[at])

    def _index(self, mention: GraphMention) -> int:
        if not isinstance(mention, GraphMention):
            raise PlugcorefError(f"{mention!r} is not one of entities.mentions")
        if mention.graph is not self.graph or not 0 <= mention.index < len(self.graph):
            raise PlugcorefError(f"mention {mention.index} is a mention of another document")
        return mention.index

    def _unlinked(self, mention: GraphMention) -> int:
        if not (at := self._index(mention)):
            raise PlugcorefError("the dummy is no anaphor, and takes no arc")
        if self._own.choices[at] >= 0:
            raise PlugcorefError(f"{mention} is linked already; each mention takes one arc")
        return at

    def _of_this_search(self, other: Entities) -> Hypothesis:
        if not (isinstance(other, Entities) and other._space is self._space):
            raise PlugcorefError("a hypothesis must be a copy of these entities")
        return other._own

    def _check_training(self, name: str) -> None:
        if not self.is_training:
            raise PlugcorefError(f"{name} is for training alone; ask entities.is_training first")


def adopt(entities: Entities, other: Entities) -> None:
    """Take the links of a copy. They are learnt from, unless there have been updates."""
    space, main, copy = entities._space, entities._own, entities._of_this_search(other)
    may_learn = not space.search.updates
    for arc in copy.path.tolist():
        if main.choices[at := space.rows["anaphors"][arc]] < 0:
            main.starts[at], main.ends[at] = copy.starts[at], copy.ends[at]
            space.search.link(main, arc, may_learn)
