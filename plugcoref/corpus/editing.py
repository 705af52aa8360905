"""Copies of a document with empty nodes added or removed, or with less syntax."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from .document import BLANKS, NODE_LAYERS, Document

SYNTAX_LAYERS = ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "parse", "names")


def without_syntax(document: Document) -> Document:
    """The DEPS of empty nodes stay, since they say where a zero belongs."""
    if all(getattr(document, layer) is None for layer in SYNTAX_LAYERS):
        return document
    return replace(document, **dict.fromkeys(SYNTAX_LAYERS))  # type: ignore[arg-type]


def word_nodes(document: Document) -> list[int]:
    return [node for node in range(len(document.words)) if node not in document.empty_nodes]


def word_positions(document: Document) -> list[int]:
    """For each node, and for the document's end, how many words come before it."""
    if not document.empty_nodes:
        return list(range(len(document) + 1))
    is_word = (node not in document.empty_nodes for node in range(len(document)))
    return list(accumulate(is_word, initial=0))


def conllu_ids(document: Document) -> list[str]:
    """The CoNLL-U id of each node."""
    ids = []
    for sentence in document.sentences:
        words = 0
        for node in sentence:
            words += node not in document.empty_nodes
            ids.append(document.empty_nodes.get(node) or str(words))
    return ids


def without_empty_nodes(document: Document) -> Document:
    if not document.empty_nodes:
        return document
    kept = word_nodes(document)
    layers = {
        name: [values[node] for node in kept]
        for name in ("words", *NODE_LAYERS)
        if (values := getattr(document, name)) is not None
    }
    if "deps" in layers:
        layers["deps"] = [
            "|".join(item for item in deps.split("|") if "." not in item.partition(":")[0]) or "_"
            for deps in layers["deps"]
        ]
    return _rearranged(document, layers, kept, word_positions(document), {})


def with_zeros(
    document: Document, zeros: Iterable[tuple[int, str]]
) -> tuple[Document, Sequence[int], list[int]]:
    """Add an empty node after each `(governor, relation)`.

    Returns the new document, the new position of each old node, and those of the added nodes.
    """
    wanted: dict[int, list[str]] = {}
    for governor, relation in zeros:
        wanted.setdefault(governor, []).append(relation)
    if not wanted:
        return document, range(len(document)), []
    origins: list[int] = []  # for an added node, the old node before it
    moved: list[int] = []
    added: dict[int, str] = {}
    empty: dict[int, str] = {}
    for sentence in document.sentences:
        word = count = 0
        waiting: list[str] = []
        for node in sentence:
            moved.append(len(origins))
            if node in document.empty_nodes:
                empty[len(origins)] = document.empty_nodes[node]
                count = int(document.empty_nodes[node].partition(".")[2])
            else:
                word, count, waiting = word + 1, 0, wanted.get(node, [])
            origins.append(node)
            if node + 1 == sentence.stop or node + 1 not in document.empty_nodes:
                for number, relation in enumerate(waiting, count + 1):
                    empty[len(origins)] = f"{word}.{number}"
                    added[len(origins)] = f"{word}:{relation}"
                    origins.append(node)
    blanks = BLANKS | {"words": "_", "upos": "PRON"}
    layers: dict[str, list[Any]] = {}
    for name in ("words", *NODE_LAYERS):
        values = getattr(document, name) or (["_"] * len(document) if name == "deps" else None)
        if values:
            layer = layers[name] = [values[node] for node in origins]
            for node, deps in added.items():
                if name == "offsets":
                    layer[node] = (layer[node][1],) * 2
                elif name not in ("speakers", "addressees"):
                    layer[node] = deps if name == "deps" else blanks[name]
    return _rearranged(document, layers, origins, moved, empty), moved, list(added)


def _rearranged(
    document: Document,
    layers: dict[str, list[Any]],
    origins: Sequence[int],
    moved: Sequence[int],
    empty: dict[int, str],
) -> Document:
    if "heads" in layers:
        layers["heads"] = [moved[head] if head >= 0 else head for head in layers["heads"]]
    if source := document._source:
        lines = [source.node_lines[node] for node in origins] if source.node_lines else ()
        remainder = source.remainder
        if tokens := getattr(remainder, "multiword_tokens", None):
            remainder = remainder._replace(
                multiword_tokens={moved[n]: t for n, t in tokens.items()}
            )
        source = replace(source, node_lines=lines, remainder=remainder)
    columns: dict[str, Any] = {name: tuple(values) for name, values in layers.items()}
    return replace(
        document,
        sentence_starts=tuple(moved[node] for node in document.sentence_starts),
        paragraph_starts=tuple(moved[node] for node in document.paragraph_starts),
        empty_nodes=empty,
        _source=source,
        **columns,
    )
