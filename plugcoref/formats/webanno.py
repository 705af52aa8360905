"""WebAnno TSV 3, as WebAnno and INCEpTION export it: chains, or relations between spans."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from ..corpus import Annotated, Document, Source
from ..corpus.document import with_source
from ..util.errors import PlugcorefError, quote
from .characters import Range, spaced_text, utf16_length
from .naming import default_id
from .notes import Unmodelled
from .standoff import Marked, is_identity, joined, names_identity
from .webanno_writer import write_files as write_files

name = "webanno"
extensions = ()  # since .tsv is any table's

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_TOKEN = re.compile(r"(\d+)-\d+(\.\d+)?")
_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)(?:_(\d+))?\])?")


class _Layer(NamedTuple):
    kind: str
    name: str
    features: list[str]
    column: int  # its first, among those of annotations


class _Row(NamedTuple):
    id: str
    word: int
    range: Range  # at first from the ends of its word, and then in the text
    line: int
    cells: list[str]


def sniff(lines: Sequence[str]) -> bool:
    return lines[0].startswith("#FORMAT=WebAnno TSV 3")


def read(lines: Iterator[str], path: str) -> Iterator[Annotated]:
    layers, rows, document = _table(lines, path)
    spans: dict[Hashable, Marked] = {}
    links: list[list[Hashable]] = []
    passed_over, other_labels = list[tuple[str, int]](), list[str]()
    used = [layer for layer in layers if layer.kind == "CH"]
    for layer in used:
        links += _chains(layer, rows, spans, path)
    has_chains = bool(spans)
    for layer in (layer for layer in layers if layer.kind == "RL"):
        base = next((b for b in layers if f"BT_{b.name}" == layer.features[-1]), None)
        relations, title = list(_relations(layer, rows)), layer.name.rpartition(".")[2]
        labels = dict.fromkeys(label for label, _, _ in relations)
        if not base or not any(map(names_identity, [title, *labels])):
            other_labels += [] if has_chains or title == "Dependency" else filter(None, labels)
            continue
        used += [layer, base]
        spans |= _spans(base, rows)
        for label, line, ends in relations:
            keys: list[Hashable] = [(base.name, end) for end in ends]
            if not all(key in spans for key in keys):
                raise PlugcorefError("the relation's ends are not spans", path, line)
            if is_identity(label, title):
                links.append(keys)
            else:
                passed_over.append((f"{quote(label)} relations", line))
                other_labels.append(label)
    unread = [layer.name for layer in layers if layer not in used]
    lost = {f"documents' {quote(own.rpartition('.')[2])} layers": 1 for own in unread}
    lost["documents' features of mentions and links"] = any(own.kind == "RL" for own in used)
    node_lines = [row.line for row in rows if "." not in row.id]
    source = Source(name, path, 1, node_lines, Unmodelled(lost), passed_over, unread + other_labels)
    document = with_source(document, source)
    yield Annotated(document, joined(document, spans, links, passed_over))


def _table(lines: Iterator[str], path: str) -> tuple[list[_Layer], list[_Row], Document]:
    layers, rows, sentences = list[_Layer](), list[_Row](), dict[str, list[str]]()
    gaps, width, start, end = list[int](), 0, 0, 0
    for number, line in enumerate(lines, 1):
        if layer := _LAYER.fullmatch(line := line.strip(" \t\ufeff")):
            title, *features = layer[2].split("|")
            layers.append(_Layer(layer[1], title, features or [""], width))
            width += len(layers[-1].features)
        elif line.startswith("#FORMAT=") and rows:
            raise PlugcorefError("a second document starts; keep each in a file", path, number)
        elif line and line[0] != "#":
            cells = [cell.strip(" ") for cell in line.split("\t" if "\t" in line else None)]
            if len(cells) != 3 + width:
                cause = f"the line has {len(cells)} columns where the header gives {3 + width}"
                raise PlugcorefError(cause, path, number)
            token, place = _TOKEN.fullmatch(cells[0]), _OFFSETS.fullmatch(cells[1])
            if not (token and place) or (token[2] and not rows):
                raise PlugcorefError("expected a token such as 1-1, and its offsets", path, number)
            word, (first, last) = cells[2], map(int, place.groups())
            if not token[2]:
                # INCEpTION does not escape its words, and older versions of WebAnno do.
                word = word if utf16_length(word) == last - first else _unescaped(word)
                sentences.setdefault(token[1], []).append(word)
                gaps.append(first - end)  # no more is taken of offsets that count UTF-16 units
                start, end = first, last
            rows.append(
                _Row(cells[0], len(gaps) - 1, (first - start, last - end), number, cells[3:])
            )
    document = spaced_text(sentences.values(), gaps, default_id(path, 1))
    offsets = document.offsets or ()
    for at, row in enumerate(rows):
        (first, last), (before, after) = offsets[row.word], row.range
        rows[at] = row._replace(range=(min(first + max(before, 0), last - 1), last + min(after, 0)))
    return layers, rows, document


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "tnr" else found[1], text)


def _values(cell: str) -> list[tuple[str, str, str]]:
    """Each stacked value, and its one or two numbers in brackets; 0 where it has none."""
    found = map(_NUMBERED.fullmatch, _STACKED.findall(cell) if cell != "_" else ())
    return [(value[1], value[2] or "0", value[3] or "0") for value in found if value]


def _key(token: str, number: str) -> str:
    """A span has a number only if it is stacked, or longer than its token."""
    return token if number == "0" else number


def _extend(spans: dict[Hashable, Marked], key: Hashable, row: _Row, value: str) -> None:
    start, line = (
        (spans[key].ranges[0][0], spans[key].line) if key in spans else (row.range[0], row.line)
    )
    spans[key] = Marked([(start, row.range[1])], None if value == "*" else _unescaped(value), line)


def _spans(layer: _Layer, rows: Sequence[_Row]) -> dict[Hashable, Marked]:
    spans: dict[Hashable, Marked] = {}
    for row in rows:
        cells = row.cells[layer.column : layer.column + len(layer.features)]
        for value, number, _ in next(filter(None, map(_values, cells)), []):
            _extend(spans, (layer.name, _key(row.id, number)), row, value)
    return spans


def _chains(
    layer: _Layer, rows: Sequence[_Row], spans: dict[Hashable, Marked], path: str
) -> list[list[Hashable]]:
    """Adds their mentions to `spans`. Each is written as RELATION->CHAIN-POSITION."""
    if "referenceRelation" not in layer.features:
        raise PlugcorefError(f"the chain layer {layer.name} has no referenceRelation", path)
    chains: dict[str, list[Hashable]] = {}
    for row in rows:
        cells = dict(zip(layer.features, row.cells[layer.column :], strict=False))
        types = chain((own[0] for own in _values(cells.get("referenceType", "_"))), repeat("*"))
        for (value, _, _), type in zip(_values(cells["referenceRelation"]), types, strict=False):
            if not (link := re.search(r"->(\d+)-\d+$", value)):
                raise PlugcorefError(f"{quote(value)} is no link such as *->1-2", path, row.line)
            _extend(spans, key := (layer.name, link[0]), row, type)
            chains.setdefault(link[1], []).append(key)
    return list(chains.values())


def _relations(layer: _Layer, rows: Sequence[_Row]) -> Iterator[tuple[str, int, tuple[str, str]]]:
    """The label, line and two spans of each. It stands at its target, and names its source."""
    for row in rows:
        *features, sources = map(_values, row.cells[layer.column :][: len(layer.features)])
        for at, (token, source, target) in enumerate(sources):
            labels = (values[at][0] for values in features if at < len(values))
            label = _unescaped(next((label for label in labels if label != "*"), ""))
            yield label, row.line, (_key(token, source), _key(row.id, target))
