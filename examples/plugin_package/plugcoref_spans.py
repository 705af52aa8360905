"""A format of tab-separated lines: DOC and a name, WORDS and a sentence, ENTITY and its spans."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from plugcoref import Annotated, Annotation, Document, PlugcorefError

name = "spans"
extensions = (".spans",)


def sniff(lines: Sequence[str]) -> bool:
    return starts_document(lines[0])


def starts_document(line: str) -> bool:
    """With this, -keep_going can go on past a bad document."""
    return line.startswith("DOC\t")


def read(lines: Iterator[str], path: str) -> Iterator[Annotated]:
    id, sentences, clusters = None, list[list[str]](), list[list[list[int]]]()
    for number, line in enumerate(lines, 1):
        kind, *values = line.strip().split("\t")
        if kind == "DOC" and len(values) == 1:
            if id is not None:
                yield _annotated(id, sentences, clusters)
            id, sentences, clusters = values[0], [], []
        elif kind == "WORDS":
            sentences.append(values)
        elif kind == "ENTITY" and all(_is_span(value, sentences) for value in values):
            clusters.append([list(map(int, value.split("-"))) for value in values])
        elif kind:
            raise PlugcorefError("expected DOC, WORDS, or ENTITY with spans as 0-2", path, number)
    if id is not None:
        yield _annotated(id, sentences, clusters)


def write(documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
    for document, annotation in documents:
        losses["documents' tags and trees"] += bool(document.upos or document.xpos)
        losses["gaps in mentions"] += sum(len(m.parts) > 1 for m in annotation.mentions)
        rows = [["DOC", document.id]]
        rows += [["WORDS", *document.words[s.start : s.stop]] for s in document.sentences]
        rows += [
            ["ENTITY", *(f"{m.first}-{m.last}" for m in e.mentions)] for e in annotation.entities
        ]
        yield from ("\t".join(row) + "\n" for row in rows)


def _is_span(value: str, sentences: list[list[str]]) -> bool:
    first, _, last = value.partition("-")
    size = sum(map(len, sentences))
    return first.isdecimal() and last.isdecimal() and int(first) <= int(last) < size


def _annotated(id: str, sentences: list[list[str]], clusters: list[list[list[int]]]) -> Annotated:
    return Annotated(Document.from_sentences(sentences, id), Annotation.from_clusters(clusters))
