"""What the annotation tools' formats share: marked spans, and relations that join them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..corpus import Annotated, Annotation, Document, Entity, Mention
from ..corpus.annotation import Verbatim, text_order, with_verbatim
from ..corpus.spans import check_nesting
from ..util.errors import quote
from .characters import PlacedText, Range, word_finder
from .flat import ZEROS
from .notes import INSIDE_A_WORD
from .sentence_marks import LABELS, if_any, labelled_stretches

CHARACTERS = "characters"  # the format of a `Verbatim` that has each mention's own ranges
RELATION, UNTYPED = "Coreference", "Mention"  # the labels that are written

_COREFERENCE = re.compile(
    r"[ck]orr?ef(s|ers?|eren(ce|cia|t|tial|tie|z|za|s))?|(ana|cata)phor(a|e|ic)?"
)
_IDENTITY = frozenset(
    """identity ident identical identitychain identityrelation ana cata antecedent alias aliasof
    same sameas sameentity equiv equivalence equivalent refersto""".split()
)
_APPOSITION = frozenset(("appos", "apposition", "appositive"))
_ASSOCIATION = re.compile(
    r"bridg.*|split.*|part(of|whole|ial)?|subset|member|assoc.*|near|quasi|no[nt]?"
)
_MARKS = {label.lower(): mark for mark, label in LABELS.items()}


class Marked(NamedTuple):
    """A span of a text as an annotation tool marks it, before relations join it to others."""

    ranges: Sequence[Range]
    type: str | None
    line: int


def _words_of(label: str) -> list[str]:
    """
    >>> _words_of("Co-référenceLink_2")
    ['coreference', 'link']
    """
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    plain = re.sub(r"(?i)\bco.?ref", "coref", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain))
    return re.findall(r"[a-z]+", plain.lower())


def names_identity(label: str) -> bool:
    """By its whole name, or a whole word that can mean nothing else."""
    words = _words_of(label)
    named = "".join(words) in _IDENTITY or any(map(_COREFERENCE.fullmatch, words))
    return named and not any(map(_ASSOCIATION.fullmatch, words))


def is_apposition(label: str) -> bool:
    return label.lower() in _APPOSITION


def is_identity(label: str, layer: str = "") -> bool:
    """Whether a relation of this name, in a layer of that name, makes its ends one entity."""
    in_its_layer = names_identity(layer) and not any(map(_ASSOCIATION.fullmatch, _words_of(label)))
    return in_its_layer or names_identity(label) or is_apposition(label)


def joined(
    document: Document,
    spans: Mapping[Hashable, Marked],
    links: Iterable[Sequence[Hashable]],
    passed_over: list[tuple[str, int]],
) -> Annotation:
    """A span that no link holds is a singleton. What is odd about any is added to `passed_over`."""
    from scipy.cluster.hierarchy import DisjointSet

    find, offsets = word_finder(document), document.offsets or ()
    words = {key: [own for own in map(find, span.ranges) if own] for key, span in spans.items()}
    extents = {
        key: (min(own[0] for own in parts), max(own[-1] for own in parts))
        for key, parts in words.items()
        if parts
    }
    marks: list[bool | None] = [None] * len(document.sentence_starts)
    for key in [key for key in extents if (spans[key].type or "").lower() in _MARKS]:
        first, last = map(document.sentence_of, extents.pop(key))
        marks[first : last + 1] = [_MARKS[(spans[key].type or "").lower()]] * (last + 1 - first)
    check_nesting(document, list(extents.values()))
    groups = DisjointSet(range(len(extents)))
    places, seen = {key: at for at, key in enumerate(extents)}, dict[object, Hashable]()
    for key, span in spans.items():
        if not words[key]:
            passed_over.append(("spans that hold no word", span.line))
        elif key in extents:
            (start, _), (_, end), (first, last) = min(span.ranges), max(span.ranges), extents[key]
            if offsets[first][0] < start or offsets[last][1] > end:
                passed_over.append((INSIDE_A_WORD, span.line))
            if (twin := seen.setdefault(tuple(span.ranges), key)) != key:
                labels = " and ".join(sorted({quote(spans[k].type or "") for k in (twin, key)}))
                passed_over.append((f"spans that are marked twice, as {labels}", span.line))
                groups.merge(places[twin], places[key])
    for link in links:
        ends = [places[key] for key in link if key in places]
        for other in ends[1:]:
            groups.merge(ends[0], other)
    keys, found = list(extents), []
    for group in groups.subsets():
        own = [keys[at] for at in sorted(group)]
        nodes = ({node for part in words[key] for node in part} for key in own)
        mentions = sorted({Mention(tuple(sorted(each))) for each in nodes}, key=text_order)
        types = (spans[key].type for key in own if spans[key].type not in (None, UNTYPED))
        found.append(
            (Entity("", tuple(mentions), next(types, None)), [spans[k].ranges for k in own])
        )
    found.sort(key=lambda pair: text_order(pair[0].mentions[0]))
    entities = tuple(replace(entity, id=f"e{n}") for n, (entity, _) in enumerate(found, 1))
    exact = Verbatim(CHARACTERS, layout=[ranges for _, ranges in found])
    return with_verbatim(Annotation(entities, annotated_sentences=if_any(marks)), exact)


class LabelledChain(NamedTuple):
    """An entity, or a mark on sentences, as it is written: the ranges of each mention's parts."""

    label: str
    mentions: list[list[Range]]


def chains_of(
    annotated: Annotated, placed: PlacedText, losses: Counter[str], *, gaps: bool
) -> Iterator[LabelledChain]:
    """With `gaps`, the format can hold a mention that has some."""
    document, annotation = annotated
    if annotation.cross_document:
        losses["documents' mark that their entity ids hold across documents"] += 1
    for entity in annotation.entities:
        mentions = []
        for mention in sorted(entity.mentions, key=text_order):
            parts = [own for a, b in mention.parts if (own := placed.of(range(a, b + 1)))]
            if parts[1:] and not gaps:
                losses["discontinuous mentions (written as the span that covers them)"] += 1
                parts = [(parts[0][0], parts[-1][1])]
            if parts and placed.text[parts[0][0] : parts[-1][1]].strip():
                mentions.append(parts)
            else:
                losses[ZEROS] += 1
        label = re.sub(r"[^\w-]", "_", entity.type or UNTYPED)
        if mentions:
            yield LabelledChain(label + "_" * (label.lower() in _MARKS), mentions)
    for nodes, label in labelled_stretches(annotated):
        if own := placed.of(nodes):
            yield LabelledChain(label, [[own]])
    losses["empty nodes"] += len(document.empty_nodes)


def labels_among(chains: Iterable[LabelledChain]) -> list[str]:
    """Those that an annotator is offered."""
    usual = [UNTYPED, *LABELS.values()]
    return [*usual[:1], *sorted({chain.label for chain in chains} - {*usual}), *usual[1:]]
