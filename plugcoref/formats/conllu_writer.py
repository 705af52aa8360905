"""Writes CoNLL-U with CorefUD's coreference."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise, repeat

from ..corpus import ROOT, Annotated, Annotation, Document, Entity
from ..corpus.annotation import edited_entity
from ..corpus.editing import conllu_ids, word_nodes
from ..syntax import with_heads
from .conllu_entities import FORBIDDEN_IN_FIELD, STANDARD_LAYOUT, render_entities
from .conllu_placeholders import NOTE, with_enhanced_graph, with_placeholders
from .conllu_reader import GLOBAL_ENTITY, NEWDOC, ConlluRemainder, read
from .conllu_relations import render_relations
from .naming import inputs_notes, plain_name
from .sentence_marks import comment_for
from .writer import Writer


class ConlluWriter(Writer):
    format = "conllu"
    layers = frozenset(
        "lemmas upos xpos feats heads deps misc names speakers addressees paragraph_starts".split()
    ) | {"offsets", "genre", "annotated_sentences", "relations"}
    read = staticmethod(read)

    def __init__(self, losses: Counter[str]) -> None:
        super().__init__(losses)
        self._used_ids: set[str] = set()
        self._shared_ids: dict[str, str] = {}
        self._layout: str | None = None
        self._documents = 0
        self._sentences = Counter[str]()  # by the name that their ids start with
        self._added_zeros = False

    @classmethod
    def write(cls, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        writer = cls(losses)
        return with_enhanced_graph(map(writer.render, documents), lambda: writer._added_zeros)

    def _render(self, document: Document, annotation: Annotation) -> str:
        own: ConlluRemainder | None = self._remainder(document)
        misc = self._misc(document)
        remainder = own or self._new_remainder(document, misc)
        self._added_zeros |= bool(document.empty_nodes) and not remainder.had_empty_nodes
        verbatim = self._verbatim(Annotated(document, annotation))
        if verbatim:
            self._used_ids.update(entity.id for entity in annotation.entities)
            for node, cell in verbatim.cells.items():
                misc[node] = cell
        else:
            entities = self._with_valid_ids(with_heads(document, annotation))
            added = render_entities(entities, self.losses).items()
            related = render_relations(annotation.relations, entities, self.losses)
            for node, brackets in added:
                for item in (f"Entity={brackets}", *related.get(node, ())):
                    misc[node] = _with_item(misc[node], item)
        layout = verbatim.layout if verbatim else STANDARD_LAYOUT
        comments = [list(block) for block in (*remainder.comments, remainder.trailing_comments)]
        self._declare(comments, document, annotation, layout, is_new=verbatim is None)

        if any(NOTE in block for block in comments):
            document = with_placeholders(document)
        ids = conllu_ids(document)
        columns = (
            ids,
            list(map(self._cell, document.words)),
            *(self._layer(document, name) for name in ("lemmas", "upos", "xpos", "feats")),
            [
                ids[head] if head >= 0 else "0" if head == ROOT else "_"
                for head in document.heads or [-2] * len(document)
            ],
            *(self._layer(document, name) for name in ("deprels", "deps")),
            misc,
        )
        rows = list(map("\t".join, zip(*columns, strict=True)))
        for node, token in remainder.multiword_tokens.items():
            rows[node] = f"{token}\n{rows[node]}"
        lines, marks = [], chain(annotation.annotated_sentences, repeat(None))
        for block, sentence, mark in zip(comments, document.sentences, marks, strict=False):
            if own is None:
                block.append(f"# text = {_sentence_text(rows[sentence.start : sentence.stop])}")
            lines += [*block, *comment_for(mark), *rows[sentence.start : sentence.stop], ""]
        return "\n".join([*lines, *comments[-1], ""])

    def _layer(self, document: Document, name: str) -> Sequence[str]:
        values = [value or "_" for value in getattr(document, name) or ["_"] * len(document)]
        return values if self._remainder(document) else list(map(self._cell, values))

    def _misc(self, document: Document) -> list[str]:
        misc = list(self._layer(document, "misc"))
        if document.misc is None:
            for node, tag in enumerate(document.names or ()):
                misc[node] = "_" if tag == "O" else f"NER={tag}"
            offsets, paragraphs = document.offsets or (), set(document.paragraph_starts)
            for node, following in pairwise([*word_nodes(document), -1]) if offsets else ():
                start, end = offsets[node]
                gap = (document.text or "")[end : offsets[following][0]]
                glued = following > 0 and following not in paragraphs and not re.search(r"\s", gap)
                added = "SpaceAfter=No|" * glued + f"TokenRange={start}:{end}"
                misc[node] = f"{misc[node]}|{added}".removeprefix("_|")
        return misc

    def _declare(
        self,
        comments: list[list[str]],
        document: Document,
        annotation: Annotation,
        layout: str,
        *,
        is_new: bool,
    ) -> None:
        """Make the comments say where the document starts and how its entities are laid out."""
        first = comments[0]
        at = next((i + 1 for i, comment in enumerate(first) if NEWDOC.fullmatch(comment)), 0)
        declared = False
        for block in comments:
            for i, comment in enumerate(block):
                if found := GLOBAL_ENTITY.fullmatch(comment):
                    declared = True
                    if is_new and found[1].strip() != layout:
                        block[i] = f"# global.Entity = {layout}"
        added = []
        if not declared and annotation.entities and layout != self._layout:
            added.append(f"# global.Entity = {layout}")
            declared = True
        if not at and (self._documents or added):
            name = "" if "unnamed" in document.metadata else f" id = {self._cell(document.id)}"
            added.insert(0, f"# newdoc{name}")
        first[at:at] = added + inputs_notes(annotation)
        self._documents += 1
        if declared:
            self._layout = layout

    def _new_remainder(self, document: Document, misc: list[str]) -> ConlluRemainder:
        """Without the `# text` lines. Spacing moves from `misc` to the multiword tokens."""
        start = [f"# newdoc id = {self._cell(document.id)}", f"# global.Entity = {STANDARD_LAYOUT}"]
        if "genre" in document.metadata:
            start.append(f"# meta::genre = {self._cell(document.metadata['genre'])}")
        if document.words and not (document.upos and document.heads):
            start.append(NOTE)
        # A slash in a sentence id would name a zone of a parallel treebank.
        name = re.sub(r"[ /]", "_", plain_name(document.id))
        paragraphs, blocks = set(document.paragraph_starts), list[tuple[str, ...]]()
        for sentence in document.sentences:
            block = [] if blocks else start
            if sentence.start in paragraphs:
                block.append("# newpar")
            self._sentences[name] += 1
            block.append(f"# sent_id = {name}-{self._sentences[name]}")
            for key, layer in (("speaker", document.speakers), ("addressee", document.addressees)):
                if layer and layer[sentence.start]:
                    block.append(f"# {key} = {self._cell(layer[sentence.start])}")
                if layer and len({layer[node] for node in sentence}) > 1:
                    self.losses[f"changes of {key} inside a sentence"] += 1
            blocks.append(tuple(block))
        tokens, ids = {}, conllu_ids(document)
        for run in _multiword_tokens(document):
            form = (document.text or "")[slice(*(document.offsets or ())[run[0]])]
            spacing = "SpaceAfter=No" if "SpaceAfter=No" in misc[run[-1]] else "_"
            columns = f"{ids[run[0]]}-{ids[run[-1]]}", self._cell(form), *"_" * 7, spacing
            tokens[run[0]] = "\t".join(columns)
            for node in run:
                misc[node] = misc[node].replace("SpaceAfter=No|", "")
        return ConlluRemainder(tuple(blocks), tokens, () if blocks else tuple(start))

    def _with_valid_ids(self, annotation: Annotation) -> list[Entity]:
        """CorefUD's ids hold for the whole file, and lack some characters."""
        ids = self._shared_ids if annotation.cross_document else {}
        for entity in annotation.entities:
            if entity.id not in ids:
                id, number = entity.id, len(self._used_ids)
                while id in self._used_ids or not id[:1].isalpha() or FORBIDDEN_IN_FIELD.search(id):
                    number += 1
                    id = f"e{number}"
                ids[entity.id] = id
                self._used_ids.add(id)
        return [edited_entity(entity, id=ids[entity.id]) for entity in annotation.entities]


def _with_item(misc: str, item: str) -> str:
    """In its place by the alphabet."""
    items, key = [] if misc == "_" else misc.split("|"), item[: item.index("=") + 1].lower()
    at = next((i for i, other in enumerate(items) if other.lower() > key), len(items))
    return "|".join([*items[:at], item, *items[at:]])


def _multiword_tokens(document: Document) -> list[list[int]]:
    """The runs of words that a parser has made of the same characters."""
    if document.text is None or not (offsets := document.offsets):
        return []
    runs = (list(run) for _, run in groupby(word_nodes(document), offsets.__getitem__))
    return [run for run in runs if len(run) > 1 and len({*map(document.sentence_of, run)}) == 1]


def _sentence_text(rows: Iterable[str]) -> str:
    """As the validator reads it off the tokens."""
    pieces, covered = [], 0
    for id, form, *_, misc in (line.split("\t") for row in rows for line in row.split("\n")):
        if "." not in id and (last := int(id.rpartition("-")[2])) > covered:
            pieces.append(form + " " * ("SpaceAfter=No" not in misc.split("|")))
            covered = last
    return "".join(pieces).strip()
