"""Coreference over one document, gold or predicted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, repeat
from typing import Any, Generic, NamedTuple, TypeVar, cast

from ..util.registry import imported
from .document import Document, document_error

_Value = TypeVar("_Value")


class Mention(NamedTuple):
    """A mention: its nodes in ascending order, and its head (None where the file gives none).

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


def distinct_mentions(document: Document, mentions: Iterable[Mention]) -> list[Mention]:
    """In text order, which tells nothing of the entities that they came from."""
    distinct = {mention.nodes: mention for mention in mentions}
    for nodes, head in distinct.values():
        if not nodes or min(nodes) < 0 or max(*nodes, head or 0) >= len(document):
            cause = f"the mention {nodes} is not within its {len(document)} nodes"
            raise document_error(document, cause)
    return sorted(distinct.values(), key=lambda mention: (text_order(mention), mention.nodes))


class _Lazy(Generic[_Value]):
    """A field that may be given a function in place of its value, since few names are read."""

    def __init__(self, default: _Value) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, entity: Entity | None, _: object = None) -> _Value:
        if entity is None:
            return self._default
        if callable(value := vars(entity)[self._name]):
            value = vars(entity)[self._name] = value()
        return cast("_Value", value)

    def __set__(self, entity: Entity, value: _Value | Callable[[], _Value]) -> None:
        vars(entity)[self._name] = value


@dataclass(frozen=True)
class Entity:
    """The mentions that corefer. `name` is what to call it, and `aliases` are its proper names.

    `type` is the corpus's, or one of the training corpus's, such as "person".

    >>> Entity("e1", (Mention((0,)),), name="Ann").name
    'Ann'
    """

    id: str
    mentions: tuple[Mention, ...]
    type: str | None = None
    name: _Lazy[str | None] = _Lazy(None)
    aliases: _Lazy[tuple[str, ...]] = _Lazy(())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"name": self.name, "aliases": self.aliases}


def edited_entity(entity: Entity, **changes: Any) -> Entity:
    """As `dataclasses.replace`, which would work out the name."""
    edited = object.__new__(Entity)
    vars(edited).update(vars(entity), **changes)
    return edited


def given_name(entity: Entity) -> str | None:
    """Its name, unless that has yet to be worked out."""
    return name if isinstance(name := vars(entity)["name"], str) else None


class Link(NamedTuple):
    """One antecedent decision. An antecedent of None means that the mention starts an entity.

    `probability` is how likely the two are to corefer, where the model can tell.
    """

    anaphor: Mention
    antecedent: Mention | None
    score: float | None = None
    probability: float | None = None


class Relation(NamedTuple):
    """An anaphor that depends on other entities, each of which one of its mentions stands for.

    `kind` is "bridging", as from "the door" to "a house", or "split", as from "they" to "Ann" and
    "Tom". A reader gives each entity's last mention before the anaphor.
    """

    kind: str
    anaphor: Mention
    antecedents: tuple[Mention, ...]


class Quotation(NamedTuple):
    """Quoted speech, from its first node to its last, marks included. A party may be unknown."""

    first: int
    last: int
    speaker: Entity | None = None
    addressee: Entity | None = None


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Coreference as a file spelt it. `extras` counts what any other format loses of it."""

    format: str
    cells: Mapping[int, str] = field(default_factory=dict)
    layout: Any = None
    extras: Mapping[str, int] = field(default_factory=dict)
    shares_ids: bool = False  # beyond one document, as in the column formats


@dataclass(frozen=True, slots=True)
class Annotation:
    """The entities of one document, and the decisions behind them where they are known.

    `candidates` holds each mention's k best antecedents, best first, where they were asked for.
    `unlinked` has the mentions that a model found and left out as singletons, if it is known.
    `annotated_sentences` has for each sentence False if it is marked as not annotated, True if it
    is marked as annotated though it may be empty, or else None. It is empty if none is marked.
    `relations` are those of bridging and of split antecedents, between mentions of the entities.
    `quotations` are those of speech, where the model attributes them.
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
    unlinked: tuple[Mention, ...] | None = field(default=None, kw_only=True, compare=False)
    quotations: tuple[Quotation, ...] = field(default=(), kw_only=True)
    relations: tuple[Relation, ...] = field(default=(), kw_only=True)
    annotated_sentences: tuple[bool | None, ...] = field(default=(), kw_only=True)
    cross_document: bool = field(default=False, kw_only=True)
    gold_inputs: tuple[str, ...] = field(default=(), kw_only=True)
    supplied_inputs: tuple[str, ...] = field(default=(), kw_only=True)
    _layers: Mapping[str, Any] | None = field(default=None, kw_only=True, compare=False, repr=False)
    _is_prediction: bool = field(default=False, kw_only=True, compare=False, repr=False)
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
    verbatim = annotation._verbatim
    return annotation.cross_document or (verbatim is not None and verbatim.shares_ids)


def map_mentions(annotation: Annotation, change: Callable[[Mention], Mention]) -> Annotation:
    def links(given: Iterable[Link]) -> tuple[Link, ...]:
        ends = ((link, link.anaphor, link.antecedent) for link in given)
        return tuple(
            link._replace(anaphor=change(a), antecedent=b and change(b)) for link, a, b in ends
        )

    changed = map_entities(
        annotation, lambda e: edited_entity(e, mentions=tuple(map(change, e.mentions)))
    )
    return replace(
        changed,
        links=links(annotation.links),
        candidates=links(annotation.candidates),
        unlinked=annotation.unlinked and tuple(map(change, annotation.unlinked)),
        relations=map_relations(annotation.relations, change),
    )


def map_relations(
    relations: Iterable[Relation], change: Callable[[Mention], Mention | None]
) -> tuple[Relation, ...]:
    """A mention that becomes None goes, and so does a relation that is left without an end."""
    changed = (
        (kind, change(anaphor), tuple(filter(None, map(change, antecedents))))
        for kind, anaphor, antecedents in relations
    )
    return tuple(Relation(kind, own, others) for kind, own, others in changed if own and others)


def count_links(relations: Iterable[Relation]) -> int:
    return sum(len(relation.antecedents) for relation in relations)


def map_entities(annotation: Annotation, change: Callable[[Entity], Entity]) -> Annotation:
    """The parties of the quotations change too, and each entity changes once."""
    parties = (party for quotation in annotation.quotations for party in quotation[2:] if party)
    distinct = {id(entity): entity for entity in (*annotation.entities, *parties)}
    changed = {key: change(entity) for key, entity in distinct.items()}
    quotations = (
        Quotation(first, last, *(changed.get(id(party)) for party in both))
        for first, last, *both in annotation.quotations
    )
    entities = tuple(changed[id(entity)] for entity in annotation.entities)
    return replace(annotation, entities=entities, quotations=tuple(quotations))


def predicted_layers(annotation: Annotation) -> Mapping[str, Any]:
    """By the name of its layer, the syntax that a model predicted for a document that has none."""
    return annotation._layers or {}


def with_layers(annotation: Annotation, layers: Mapping[str, Sequence[Any]]) -> Annotation:
    return replace(annotation, _layers={name: tuple(layer) for name, layer in layers.items()})


def is_prediction(annotation: Annotation) -> bool:
    return annotation._is_prediction


def as_prediction(annotation: Annotation) -> Annotation:
    return replace(annotation, _is_prediction=True)


def verbatim_of(annotation: Annotation) -> Verbatim | None:
    return annotation._verbatim


def with_verbatim(annotation: Annotation, verbatim: Verbatim | None) -> Annotation:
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

    @property
    def speeches(self) -> Counter[tuple[str, str]]:
        """How many quotations and turns each entity addresses to each, by ids; "" if unknown."""
        document, annotation = self
        ids = {entity.name: entity.id for entity in reversed(annotation.entities)}
        pairs = [
            (a.id if a and a.mentions else "", b.id if b and b.mentions else "")
            for _, _, a, b in annotation.quotations
        ]
        parties = zip(document.speakers or (), document.addressees or repeat(""), strict=False)
        turns = [turn for turn, _ in groupby(parties) if turn[0]]
        for at, (speaker, addressee) in enumerate(turns):
            neighbour = turns[at - 1 if at else min(1, len(turns) - 1)][0]
            pairs.append((ids.get(speaker, ""), ids.get(addressee or neighbour, "")))
        return Counter(pairs)

    def rewrite(
        self,
        min_probability: float | None = None,
        *,
        speakers: bool = False,
        descriptions: bool = False,
        choose: Callable[[Entity, Mention], str | None] | None = None,
    ) -> Any:
        """English text with third-person pronouns replaced by what they refer to, where it is safe.

        Args:
            min_probability: The least, of each link from a pronoun to the words that replace it.
            speakers: Also replace "I" and "you" by the speaker and the addressee.
            descriptions: Also replace such as "the startup" by names.
            choose: From an entity and its pronoun to the words to put in, or None to leave it.

        Returns:
            A `plugcoref.Rewrite`, which has the `text`, its `edits`, and `to_source(offset)`.
        """
        rewrite = imported("plugcoref.rewriting.rewrite:rewrite")
        return rewrite(self, min_probability, speakers, descriptions, choose)

    def resolved_text(self, choose: Callable[[Entity, Mention], str | None] | None = None) -> str:
        """The text of `rewrite`."""
        return str(self.rewrite(choose=choose).text)

    def chunks(
        self, spans: Iterable[Sequence[int]], min_probability: float | None = None
    ) -> list[str]:
        """For each half-open range of the text, its characters made to stand alone.

        Its pronouns are replaced, and so are its descriptions, "I" and "you" if it lacks the name.
        """
        return list(imported("plugcoref.rewriting.rewrite:chunks")(self, spans, min_probability))

    def to_html(self) -> str:
        """A self-contained page that shows the entities."""
        return str(imported("plugcoref.analysis.page_format:render_page")([self]))


def lacks_heads(*documents: Annotated) -> bool:
    """Whether no file or tree gives the head of any mention, so that only spans can be matched."""
    return not any(
        document.heads
        or document.parse
        or any(m.head is not None for e in annotation.entities for m in e.mentions)
        for document, annotation in documents
    )
