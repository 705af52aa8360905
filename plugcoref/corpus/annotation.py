"""Coreference over one document, gold or predicted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..registry import load_view
from .document import Document, document_error


class Mention(NamedTuple):
    """Ascending node positions, and the one that is the head (None where the file gives none).

    >>> Mention.span(2, 4, head=3), Mention((0, 1, 5)).parts
    (Mention(nodes=(2, 3, 4), head=3), [(0, 1), (5, 5)])
    """

    nodes: tuple[int, ...]
    head: int | None = None

    @classmethod
    def span(cls, first: int, last: int, head: int | None = None) -> Mention:
        """The continuous mention from `first` to `last`, both included."""
        return cls(tuple(range(first, last + 1)), head)

    @property
    def first(self) -> int:
        return self.nodes[0]

    @property
    def last(self) -> int:
        return self.nodes[-1]

    @property
    def parts(self) -> list[tuple[int, int]]:
        """The first and last node of each continuous stretch."""
        nodes = self.nodes
        if nodes[-1] - nodes[0] + 1 == len(nodes):
            return [(nodes[0], nodes[-1])]
        gaps = [i for i in range(1, len(nodes)) if nodes[i] != nodes[i - 1] + 1]
        bounds = zip([0, *gaps], [*gaps, len(nodes)], strict=True)
        return [(nodes[begin], nodes[end - 1]) for begin, end in bounds]


def text_order(mention: Mention) -> tuple[int, int, int]:
    """Sort key: by first node, and a mention before those nested in it."""
    nodes = mention.nodes
    return nodes[0], -nodes[-1], -len(nodes)


def is_well_formed(mention: Mention, size: int) -> bool:
    """Whether it is ascending nodes of a document of `size` nodes, with its head among them."""
    nodes = mention.nodes
    inside = bool(nodes) and nodes[0] >= 0 and nodes[-1] < size
    return inside and list(nodes) == sorted(set(nodes)) and mention.head in (None, *nodes)


def check_mentions(annotated: Annotated) -> None:
    document, annotation = annotated
    for mention in (m for entity in annotation.entities for m in entity.mentions):
        if not is_well_formed(mention, len(document)):
            cause = f"{mention} is not ascending nodes of it, with their head"
            raise document_error(document, cause)


def distinct_mentions(document: Document, mentions: Iterable[Mention]) -> list[Mention]:
    """In text order, which tells nothing of the entities that they came from."""
    distinct = {mention.nodes: mention for mention in mentions}
    for nodes, head in distinct.values():
        if not nodes or min(nodes) < 0 or max(*nodes, head or 0) >= len(document):
            cause = f"the mention {nodes} is not within its {len(document)} nodes"
            raise document_error(document, cause)
    return sorted(distinct.values(), key=lambda mention: (text_order(mention), mention.nodes))


class Entity(NamedTuple):
    id: str
    mentions: tuple[Mention, ...]
    type: str | None = None


class Link(NamedTuple):
    """One antecedent decision. An antecedent of None means that the mention starts an entity."""

    anaphor: Mention
    antecedent: Mention | None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Coreference as a file spelt it, with the attributes that `Entity` does not model."""

    format: str
    cells: Mapping[int, str]
    layout: Any = None
    extras: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Annotation:
    """The entities of one document, and the decisions behind them where they are known.

    `candidates` holds each mention's k best antecedents, best first, where they were asked for.
    With `cross_document`, entities of different documents that share an id are one entity.
    `gold_inputs` names the gold information that a prediction was given, such as "mentions", and
    `supplied_inputs` what the caller gave it without saying that it is gold.

    >>> annotation = Annotation.from_clusters([[(3, 3), (0, 1)]])
    >>> [mention.nodes for mention in annotation.entities[0].mentions]
    [(0, 1), (3,)]
    """

    entities: tuple[Entity, ...] = ()
    links: tuple[Link, ...] = field(default=(), kw_only=True)
    candidates: tuple[Link, ...] = field(default=(), kw_only=True)
    cross_document: bool = field(default=False, kw_only=True)
    gold_inputs: tuple[str, ...] = field(default=(), kw_only=True)
    supplied_inputs: tuple[str, ...] = field(default=(), kw_only=True)
    # Not an init field, so that dataclasses.replace() cannot carry it over to changed entities.
    _verbatim: Verbatim | None = field(default=None, init=False, compare=False, repr=False)

    @classmethod
    def from_clusters(cls, clusters: Iterable[Iterable[Mention | Sequence[int]]]) -> Annotation:
        """An annotation from lists of mentions or of inclusive `(first, last)` spans."""
        groups = (
            sorted((m if isinstance(m, Mention) else Mention.span(*m) for m in c), key=text_order)
            for c in clusters
        )
        return cls(
            tuple(Entity(f"e{n}", tuple(group)) for n, group in enumerate(filter(None, groups), 1))
        )

    @property
    def mentions(self) -> list[Mention]:
        """Every mention, in text order."""
        return sorted((m for entity in self.entities for m in entity.mentions), key=text_order)


def shares_ids(annotation: Annotation) -> bool:
    """Beyond one document, the ids of a column format hold; JSON's positions do not."""
    return annotation.cross_document or annotation._verbatim is not None


def map_mentions(annotation: Annotation, change: Callable[[Mention], Mention]) -> Annotation:
    def links(given: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(Link(change(a), b and change(b), score) for a, b, score in given)

    entities = (e._replace(mentions=tuple(map(change, e.mentions))) for e in annotation.entities)
    return replace(
        annotation,
        entities=tuple(entities),
        links=links(annotation.links),
        candidates=links(annotation.candidates),
    )


def verbatim_of(annotation: Annotation) -> Verbatim | None:
    return annotation._verbatim


def with_verbatim(annotation: Annotation, verbatim: Verbatim) -> Annotation:
    annotation = replace(annotation)
    object.__setattr__(annotation, "_verbatim", verbatim)
    return annotation


class Annotated(NamedTuple):
    """A document with one annotation of it: what readers yield, and writers and scorers take."""

    document: Document
    annotation: Annotation

    @property
    def char_clusters(self) -> list[list[tuple[int, int]]]:
        """Each entity's mentions as half-open ranges of `document.text`."""
        offsets = self.document.offsets
        if offsets is None:
            raise document_error(
                self.document, "it was not made from raw text, so it has no offsets"
            )
        return [
            [(offsets[m.first][0], offsets[m.last][1]) for m in entity.mentions]
            for entity in self.annotation.entities
        ]

    def resolved_text(self) -> str:
        """The text with English third-person pronouns replaced by what they refer to."""
        return str(load_view("resolved_text")(self))

    def to_html(self) -> str:
        """A self-contained page that shows the entities."""
        return str(load_view("html")([self]))
