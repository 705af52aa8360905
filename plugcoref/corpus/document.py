"""The text of a document and its layers. Coreference is never among them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import accumulate
from operator import attrgetter
from typing import Any

from ..util.errors import PlugcorefError

ROOT = -1
UNATTACHED = -2

# What stands in a layer for a node that has no value.
BLANKS: dict[str, Any] = {
    **dict.fromkeys(("lemmas", "upos", "xpos", "feats", "deprels", "deps", "misc"), "_"),
    "heads": UNATTACHED,
    "parse": "*",
    "names": "O",
    "speakers": "",
    "addressees": "",
}
NODE_LAYERS = (*BLANKS, "offsets")
_node_layers = attrgetter(*NODE_LAYERS)


class _EmptyNodes(dict[int, str]):
    """Read-only, since plugins see the document. Unlike a mapping proxy, it can be pickled."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError("a document's empty_nodes are read-only")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _EmptyNodes, (dict(self),)


@dataclass(frozen=True, slots=True)
class Source:
    """Where a document was read, and what its writer needs to give the rest of the file back.

    `passed_over` is what the reader left out, each with its line. `unread` names the fields that
    it does not know, any of which may hold coreference.
    """

    format: str
    path: str
    line: int | None
    node_lines: Sequence[int] = ()
    remainder: Any = None
    passed_over: Sequence[tuple[str, int]] = ()
    unread: Sequence[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Document:
    """A sequence of nodes: words and, in CoNLL-U, empty nodes.

    Each layer has one value per node, or is None where the file lacks it. `heads` holds node
    positions in the document (-1 for a root, -2 for none), `parse` the CoNLL parse bits, `names`
    BIO tags, and `offsets` half-open character ranges in `text`. `empty_nodes` maps the position
    of each empty node to its CoNLL-U id.

    >>> document = Document.from_sentences([["Ada", "left", "."], ["She", "ran", "."]], "story")
    >>> len(document), document.sentences, document.text_of([3, 4])
    (6, [range(0, 3), range(3, 6)], 'She ran')
    """

    id: str
    words: tuple[str, ...]
    sentence_starts: tuple[int, ...]
    lemmas: tuple[str, ...] | None = None
    upos: tuple[str, ...] | None = None
    xpos: tuple[str, ...] | None = None
    feats: tuple[str, ...] | None = None
    heads: tuple[int, ...] | None = None
    deprels: tuple[str, ...] | None = None
    deps: tuple[str, ...] | None = None
    misc: tuple[str, ...] | None = None
    parse: tuple[str, ...] | None = None
    names: tuple[str, ...] | None = None
    speakers: tuple[str, ...] | None = None
    addressees: tuple[str, ...] | None = None
    offsets: tuple[tuple[int, int], ...] | None = None
    text: str | None = None
    paragraph_starts: tuple[int, ...] = ()
    empty_nodes: Mapping[int, str] = field(default_factory=dict)
    metadata: Mapping[str, str] = field(default_factory=dict)
    _source: Source | None = field(default=None, compare=False)
    _member_starts: tuple[int, ...] = ()  # where this is several documents joined
    # The offsets of those words before which markup hides a space, or has one that is none.
    _respaced: frozenset[int] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        if type(self.empty_nodes) is not _EmptyNodes:
            object.__setattr__(self, "empty_nodes", _EmptyNodes(self.empty_nodes))
        for layer, values in zip(NODE_LAYERS, _node_layers(self), strict=True):
            if values is not None and len(values) != len(self.words):
                raise document_error(
                    self, f"{layer} has {len(values)} values for {len(self.words)} words"
                )

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[Sequence[str]], id: str = "document", **layers: Any
    ) -> Document:
        """A document from tokenised sentences. Layers are flat, with one value per word."""
        kept = [sentence for sentence in sentences if sentence]
        layers |= {
            name: tuple(values) for name, values in layers.items() if isinstance(values, list)
        }
        return cls(
            id=id,
            words=tuple(word for sentence in kept for word in sentence),
            sentence_starts=tuple(accumulate(map(len, kept), initial=0))[:-1],
            **layers,
        )

    def __len__(self) -> int:
        return len(self.words)

    def __hash__(self) -> int:
        return hash((self.id, len(self.words)))

    def __repr__(self) -> str:
        return f"<Document {self.id!r}: {len(self)} nodes, {len(self.sentence_starts)} sentences>"

    @property
    def sentences(self) -> list[range]:
        """The node positions of each sentence."""
        starts = self.sentence_starts
        return list(map(range, starts, (*starts[1:], len(self.words))))

    def sentence_of(self, node: int) -> int:
        return bisect_right(self.sentence_starts, node) - 1

    def text_of(self, nodes: Iterable[int]) -> str:
        """The nodes' words joined by spaces, with ∅ for an empty node."""
        return " ".join("∅" if node in self.empty_nodes else self.words[node] for node in nodes)


# What the other layers need of a document, and users do not.


def source_of(document: Document) -> Source | None:
    return document._source


def with_source(document: Document, source: Source | None) -> Document:
    return replace(document, _source=source)


def contents_of(document: Document) -> dict[str, Any]:
    """Its public fields, by name."""
    return {f.name: getattr(document, f.name) for f in fields(Document) if f.name[0] != "_"}


def raw_document(text: str, id: str = "text") -> Document:
    """Text that is not split into words yet."""
    return Document(id=id, words=(), sentence_starts=(), text=text)


def is_raw(document: Document) -> bool:
    """Whether it is text that is not split into words yet."""
    return document.text is not None and document.offsets is None and not document.words


def has_space_before(document: Document, node: int) -> bool:
    """For a word of raw text but the first. The words of a multiword token share its characters."""
    assert document.text is not None and document.offsets is not None
    before, own = document.offsets[node - 1 : node + 1]
    is_spaced = before == own or any(map(str.isspace, document.text[before[1] : own[0]]))
    return is_spaced != (own[0] in document._respaced)


def respaced(document: Document) -> frozenset[int]:
    return document._respaced


def with_respaced(document: Document, offsets: Iterable[int]) -> Document:
    return replace(document, _respaced=own) if (own := frozenset(offsets)) else document


def member_starts(document: Document) -> tuple[int, ...]:
    """Where each document starts in one that joins several; empty for any other."""
    return document._member_starts


def location_of(document: Document, node: int | None = None) -> tuple[str | None, int | None]:
    """The file and line that a document, or one node of it, was read from."""
    source = document._source
    if source is None:
        return None, None
    if node is not None and node < len(source.node_lines):
        return source.path, source.node_lines[node]
    return source.path, source.line


def document_error(document: Document, cause: str, node: int | None = None) -> PlugcorefError:
    return PlugcorefError(f"document {document.id!r}: {cause}", *location_of(document, node))
