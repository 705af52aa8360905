"""A document as the network reads it: its words alone, with discrete features of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import numpy.typing as npt

from ...._ext.hashing import hash_column, hash_value
from ....corpus import Mention
from ....corpus.editing import without_syntax, word_nodes, word_positions
from ....mentions import detect_mentions
from ....syntax import Syntax

TABLE_SIZE = 2048
_FEATS = ("Person", "Number", "Gender", "VerbForm", "PronType", "Definite")
_DEPENDENTS = ("nsubj", "obj", "cop", "det", "case", "conj")


def hashed(names: npt.ArrayLike, values: npt.NDArray[np.uint32]) -> npt.NDArray[np.int64]:
    """Rows of an embedding table that many features share, from the hashes of both."""
    mixed = (values.astype(np.uint64) ^ np.asarray(names, np.uint64)) * np.uint64(0x9E3779B1)
    return ((mixed >> np.uint64(20)) % np.uint64(TABLE_SIZE)).astype(np.int64)


class Words:
    """Positions here count words; `nodes` gives the document's node for each."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.document = document = syntax.document
        self.nodes = word_nodes(document)
        self.positions = word_positions(document)
        starts = {self.positions[start] for start in document.sentence_starts}
        self.bounds = sorted({0, *starts, len(self.nodes)})

    def __len__(self) -> int:
        return len(self.nodes)

    def anchor(self, node: int) -> int:
        """The word that stands for a node: itself, or an empty node's governor."""
        if node in self.document.empty_nodes and self.syntax.heads[node] >= 0:
            node = self.syntax.heads[node]
        return min(self.positions[node], len(self) - 1)

    def span(self, mention: Mention) -> tuple[int, int, int]:
        """First word, last word and head. A zero stands where its governor does."""
        head = self.syntax.head_of(mention.nodes) if mention.head is None else mention.head
        at = self.anchor(head)
        if head in self.document.empty_nodes:
            return at, at, at
        return self.positions[mention.first], self.positions[mention.last + 1] - 1, at

    def mention(self, first: int, last: int, head: int) -> Mention:
        """The tree's head wins over `head`, since it is the one that scorers use."""
        nodes = self.nodes
        if self.syntax.has_tree:
            return Mention.span(
                nodes[first], nodes[last], self.syntax.head_of(nodes[first : last + 1])
            )
        return Mention.span(nodes[first], nodes[last], nodes[head])

    @cached_property
    def features(self) -> npt.NDArray[np.int16]:
        """Rows of the embedding table: (words, features a word)."""
        names, columns = zip(*self._columns(), strict=True)
        values = np.array(list(map(hash_column, columns))).T[1:]
        return hashed(list(map(hash_value, names)), values).astype(np.int16, order="C")

    def _columns(self) -> Iterator[tuple[str, Sequence[object]]]:
        """Nothing here may depend on empty nodes, which prediction has to find."""
        document, syntax, nodes = self.document, self.syntax, self.nodes
        starts = set(self.bounds)
        paragraphs = {self.positions[node] for node in document.paragraph_starts}
        yield "case", [_case(document.words[node]) for node in nodes]
        yield "edge", [(at in starts) + 2 * (at + 1 in starts) for at in range(len(nodes))]
        yield "paragraph", [at in paragraphs for at in range(len(nodes))]
        if not syntax.has_tree:
            return
        yield "upos", [syntax.upos[node] for node in nodes]
        yield "deprel", [syntax.deprels[node] for node in nodes]
        yield "name", [document.names[node] if document.names else "" for node in nodes]
        heads = [syntax.heads[node] for node in nodes]
        steps = (self.positions[head] - at if head >= 0 else 0 for at, head in enumerate(heads))
        yield "head", [max(-3, min(step, 3)) for step in steps]
        for name in _FEATS if document.feats else ():
            yield name, [syntax.features(node).get(name) for node in nodes]
        relations = {(head, syntax.relations[n]) for head, n in zip(heads, nodes, strict=True)}
        for relation in _DEPENDENTS:
            yield f"has {relation}", [(node, relation) in relations for node in nodes]
        phrases = [m for m in detect_mentions(syntax) if m.head not in document.empty_nodes]
        for side in ("first", "last", "head"):
            counts = Counter(getattr(mention, side) for mention in phrases)
            yield f"phrase {side}", [min(counts[node], 4) for node in nodes]


def _case(word: str) -> str:
    if word.islower() or not word[:1].isalpha():
        return "digit" if word[:1].isdigit() else "lower"
    return "upper" if word.isupper() and len(word) > 1 else "title"


def bare_words(syntax: Syntax) -> Words:
    """The words without their tags and trees."""
    return Words(Syntax(without_syntax(syntax.document), syntax.conventions))
