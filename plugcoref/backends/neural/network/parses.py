"""The parser's targets and results as arrays over words, and as the layers of a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ....corpus import ROOT, Annotation, Mention
from ....corpus.document import BLANKS
from ....syntax import Syntax
from .words import Words

Ints = npt.NDArray[np.int64]
Inventories = Mapping[str, Sequence[str]]

PARSER_WIDTH = 96
REACH = 12  # distances to a governor that are told apart
_LENGTHS = (12, 24, 48, 96)  # sentences are padded to the longest between two of these
_LONGEST = 1000  # words; a longer sentence is parsed in pieces, since all its pairs are scored
_PAIRS_AT_ONCE = 1 << 21
_NAME_TYPES = {"organization": "ORG", "place": "LOC", "time": "DATE"}


class Parse(NamedTuple):
    """A document's dependency trees and tags, as arrays over its words."""

    heads: Ints | None  # each word's governor, and a root's own position
    tags: list[Ints]  # for each layer, positions in its inventory; -1 where gold has none

    def part(self, words: slice) -> Parse:
        assert self.heads is not None
        return Parse(self.heads[words] - words.start, [layer[words] for layer in self.tags])


class Batch(NamedTuple):
    """Sentences that are parsed together, padded to one length."""

    words: Ints  # (sentences, longest), padded with each one's last word
    real: npt.NDArray[np.bool_]  # the same shape
    steps: Ints  # (1, longest, longest): from a word to another, within REACH and counted from 0

    def real_words(self) -> tuple[Ints, Ints]:
        """Each word that is no padding, and the start of its sentence."""
        return self.words[self.real], np.repeat(self.words[:, 0], self.real.sum(axis=1))


def sentence_batches(bounds: Sequence[int]) -> Iterator[Batch]:
    starts = np.array([at for ends in pairwise(bounds) for at in range(*ends, _LONGEST)], np.int64)
    lengths = np.diff(starts, append=bounds[-1])
    kinds = np.searchsorted(_LENGTHS, lengths)
    for kind in np.unique(kinds):
        chosen = np.flatnonzero(kinds == kind)
        count = max(1, _PAIRS_AT_ONCE // int(lengths[chosen].max()) ** 2)
        for part in np.split(chosen, range(count, len(chosen), count)):
            places, sizes = np.arange(lengths[part].max()), lengths[part, None]
            steps = (places - places[:, None]).clip(-REACH, REACH)[None] + REACH
            yield Batch(starts[part, None] + np.minimum(places, sizes - 1), places < sizes, steps)


def gold_layers(syntax: Syntax, annotation: Annotation) -> dict[str, Sequence[str | None]]:
    """By node. `names` has the type of the entity that a word is the head of a mention of."""
    document, types = syntax.document, dict[int | None, str]()
    for entity in annotation.entities:
        if kind := entity.type:
            tag = f"B-{_NAME_TYPES.get(kind, kind.upper())}"
            types |= {mention.head: tag for mention in entity.mentions}
    nothing, uses_xpos = [None] * len(document), syntax.language.penn_tags
    deprels = (d if d == "nmod:poss" else d.partition(":")[0] for d in syntax.deprels)
    return {
        "xpos" if uses_xpos else "upos": (document.xpos if uses_xpos else document.upos) or nothing,
        "deprels": list(deprels) if syntax.has_tree else nothing,
        "names": [types.get(node) for node in range(len(document))],
    }


def inventories_of(layers: Iterable[Mapping[str, Sequence[str | None]]]) -> dict[str, list[str]]:
    counts = Counter((name, v) for each in layers for name, values in each.items() for v in values)
    found: dict[str, list[str]] = {}
    for name, value in sorted((name, value) for name, value in counts if value not in (None, "_")):
        found.setdefault(name, []).append(str(value))
    return found


def gold_parse(
    syntax: Syntax, words: Words, layers: Mapping[str, Sequence[str | None]], known: Inventories
) -> Parse:
    tags = []
    for name, inventory in known.items():
        numbers: dict[str | None, int] = {value: at for at, value in enumerate(inventory)}
        values = layers.get(name) or [None] * len(syntax.document)
        tags.append(np.array([numbers.get(values[node], -1) for node in words.nodes]))
    if not syntax.has_tree:
        return Parse(None, tags)
    governors = (node if syntax.heads[node] < 0 else syntax.heads[node] for node in words.nodes)
    return Parse(np.array([words.positions[node] for node in governors]), tags)


def parsed(words: Words, parse: Parse, known: Inventories) -> Syntax:
    """The words' document with the predicted layers."""
    assert parse.heads is not None
    document, nodes = words.document, words.nodes
    values: dict[str, list[Any]] = {
        name: [inventory[at] for at in tags.tolist()]
        for (name, inventory), tags in zip(known.items(), parse.tags, strict=True)
    }
    heads = _without_cycles(parse.heads.tolist())
    values["heads"] = [ROOT if head == at else nodes[head] for at, head in enumerate(heads)]
    layers: dict[str, Any] = {}
    for name, of_words in values.items():
        for node in sorted(document.empty_nodes):
            of_words.insert(node, BLANKS[name])
        layers[name] = tuple(of_words)
    return Syntax(replace(document, **layers), words.syntax.conventions)


def _without_cycles(heads: list[int]) -> list[int]:
    """Where a walk comes back to a word, that word becomes a root."""
    walks = [-1] * len(heads)
    for start in range(len(heads)):
        at = start
        while walks[at] < 0:
            walks[at], at = start, heads[at]
        if walks[at] == start:
            heads[at] = at
    return heads


def types_at_heads(syntax: Syntax, mentions: Sequence[Mention]) -> list[dict[str, float]]:
    """Undo the `names` of `gold_layers`."""
    if not (names := syntax.document.names):
        return []
    types = {tag: kind for kind, tag in _NAME_TYPES.items()}
    tags = (names[syntax.head_of(m.nodes) if m.head is None else m.head][2:] for m in mentions)
    return [{types.get(tag, tag.lower()): 1.0} if tag else {} for tag in tags]
