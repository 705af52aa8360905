"""Puts an annotation onto another document of the same text, however each splits it into words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from ..corpus import Annotated, Annotation, Document, Entity, Mention
from ..corpus.annotation import map_mentions, map_relations, text_order, verbatim_of
from ..corpus.document import document_error
from ..util.errors import counted, warn
from .characters import Range, placed_text
from .naming import file_name
from .sentence_marks import if_any
from .standoff import CHARACTERS
from .udapi_heads import with_tree_heads

_PLAIN = str.maketrans("“”„‘’`", "\"\"\"'''")
_MOST_PAIRS = 1 << 20  # of letters, in two stretches that are compared letter by letter
_EDITED = 0.1  # the share of a skeleton's letters that a corrected text may lack


class Letters(NamedTuple):
    """The characters of a document's words, without white space."""

    text: str
    places: list[int]  # of each, in the document's text
    words: list[list[int]]  # for each, its node, or those of its multiword token

    @classmethod
    def of(cls, document: Document) -> Letters:
        placed, words = placed_text(document), dict[int, list[int]]()
        for node, own in enumerate(placed.ranges):
            for at in range(*own) if own else ():
                if not placed.text[at].isspace():
                    words.setdefault(at, []).append(node)
        text = "".join(placed.text[at] for at in words).translate(_PLAIN)
        return cls(text, list(words), list(words.values()))


class Alignment:
    """Of the letters of one document with those of a `skeleton`."""

    def __init__(self, document: Document, skeleton: Document) -> None:
        self._skeleton, own, other = skeleton, Letters.of(document), Letters.of(skeleton)
        pairs = list(_same_letters(own.text, other.text))
        self._words = {own.places[a]: other.words[b] for a, b in pairs}
        self._shared = {
            own.places[a] for a, b in pairs if b and other.words[b] == other.words[b - 1]
        }
        self._ends = {
            own.places[a] for a, b in pairs if other.words[b : b + 2] != [other.words[b]] * 2
        }
        same = sum(own.text[a].isalnum() for a, _ in pairs)
        self.surplus, self.lacking = (
            1 - same / total if (total := sum(map(str.isalnum, side.text))) else 0
            for side in (own, other)
        )
        """The shares of letters and digits that only the document has, and only the skeleton."""

    def carried(self, annotated: Annotated, repairs: Counter[str]) -> Annotated:
        """`annotated` is of the first document."""
        (document, annotation), skeleton = annotated, self._skeleton
        placed, verbatim = placed_text(document), verbatim_of(annotation)
        exact = verbatim.layout if verbatim and verbatim.format == CHARACTERS else None
        entities, places = [], dict[tuple[int, ...], Mention | None]()
        for at, entity in enumerate(annotation.entities):
            parts = ([placed.of(range(a, b + 1)) for a, b in m.parts] for m in entity.mentions)
            found = [
                self._mention(list(filter(None, own)), repairs)
                for own in (exact[at] if exact else parts)
            ]
            repairs["mentions of words that the text lacks (left out)"] += found.count(None)
            places.update(zip((mention.nodes for mention in entity.mentions), found, strict=False))
            if mentions := sorted(set(filter(None, found)), key=text_order):
                entities.append(Entity(entity.id, tuple(mentions), entity.type))
        marks: list[bool | None] = [None] * len(skeleton.sentence_starts)
        for mark, nodes in zip(annotation.annotated_sentences, document.sentences, strict=False):
            for place in range(*placed.of(nodes) or (0, 0)) if mark is not None else ():
                if place in self._words:
                    marks[skeleton.sentence_of(self._words[place][0])] = mark
        moved = Annotation(
            with_tree_heads(skeleton, tuple(entities)),
            relations=map_relations(annotation.relations, lambda m: places.get(m.nodes)),
            annotated_sentences=if_any(marks),
            gold_inputs=annotation.gold_inputs,
            supplied_inputs=annotation.supplied_inputs,
        )
        return Annotated(skeleton, moved)

    def _mention(self, ranges: Sequence[Range], repairs: Counter[str]) -> Mention | None:
        """Empty nodes within it belong to it, as they do in CorefUD."""
        skeleton, nodes = self._skeleton, set[int]()
        for own in ranges:
            if not (places := [at for at in range(*own) if at in self._words]):
                continue
            if places[0] in self._shared or places[-1] not in self._ends:
                repairs["mentions that cut a word (they take all of it)"] += 1
            (first, *others), last = self._words[places[0]], self._words[places[-1]][-1]
            if others and skeleton.upos and skeleton.upos[first] == "ADP":  # as in "del mar"
                first = others[0]
            nodes.update(range(first, last + 1))
        if not nodes:
            return None
        between = set(range(min(nodes), max(nodes))) - nodes
        return Mention(
            tuple(sorted(nodes | between if between <= skeleton.empty_nodes.keys() else nodes))
        )


def _same_letters(own: str, other: str) -> Iterator[tuple[int, int]]:
    """Positions in both. They are compared by the stretches between marks, and then closely."""
    if own == other:
        yield from enumerate(range(len(own)))
        return
    units = [re.findall(r"\w+|\W", side) for side in (own, other)]
    starts, others = (list(accumulate(map(len, side), initial=0)) for side in units)
    for kind, a, a_end, b, b_end in SequenceMatcher(None, units[0], units[1]).get_opcodes():
        a, a_end, b, b_end = starts[a], starts[a_end], others[b], others[b_end]
        if kind == "equal":
            yield from zip(range(a, a_end), range(b, b_end), strict=True)
        elif (a_end - a) * (b_end - b) <= _MOST_PAIRS:
            matcher = SequenceMatcher(None, own[a:a_end], other[b:b_end], autojunk=False)
            for first, second, size in matcher.get_matching_blocks():
                yield from ((a + first + at, b + second + at) for at in range(size))


def on_skeletons(
    documents: Sequence[Annotated], skeletons: Sequence[Annotated], path: str
) -> Iterator[Annotated]:
    """In the order of the `skeletons`. Each document finds its own by its text, or by its name."""
    places = defaultdict[object, list[int]](list)
    for at, (skeleton, _) in enumerate(skeletons):
        text, name = Letters.of(skeleton).text, file_name(skeleton.id)
        for key in ((text, name), (text, None), (None, name)):
            places[key].append(at)
    found, repairs = dict[int, Annotated](), Counter[str]()
    for annotated in documents:
        document = annotated.document
        text, name = Letters.of(document).text, file_name(document.id)
        own = places[text, name] or places[text, None] or places[None, name]
        if not (free := [at for at in own if at not in found]):
            cause = "another document has its text too" if own else "the skeleton does not have it"
            raise document_error(document, cause)
        skeleton, before = skeletons[free[0]]
        if (alignment := Alignment(document, skeleton)).lacking > _EDITED:
            raise document_error(
                document, f"this is not the text of the skeleton's {skeleton.id!r}"
            )
        found[free[0]] = _with_known_heads(alignment.carried(annotated, repairs), before)
        repairs["documents whose text has changed"] += alignment.lacking > 0
        zeros = (m for m in before.mentions if skeleton.empty_nodes.keys() >= set(m.nodes))
        repairs["zero mentions that only the skeleton has (left out)"] += sum(1 for _ in zeros)
    repairs["documents that only the skeleton has (left out)"] = len(skeletons) - len(found)
    if repairs := +repairs:
        warn(f"{path}: on the skeleton there are {counted(repairs)}")
    return (found[at] for at in sorted(found))


def _with_known_heads(annotated: Annotated, before: Annotation) -> Annotated:
    """Where no tree gives a head, a span that was not corrected keeps the one that it had."""
    known = {mention.nodes: mention for mention in before.mentions}

    def headed(mention: Mention) -> Mention:
        return known.get(mention.nodes, mention) if mention.head is None else mention

    return annotated._replace(annotation=map_mentions(annotated.annotation, headed))
