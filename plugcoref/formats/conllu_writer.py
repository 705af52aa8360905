"""Writes CoNLL-U with CorefUD's coreference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..corpus import ROOT, Annotated, Annotation, Document, Entity
from ..corpus.annotation import verbatim_of
from ..corpus.editing import word_nodes
from ..syntax import with_heads
from .conllu_entities import FORBIDDEN_IN_FIELD, STANDARD_LAYOUT, render_entities
from .conllu_reader import GLOBAL_ENTITY, NEWDOC, Remainder
from .naming import inputs_notes
from .writer import Writer


class ConlluWriter(Writer):
    format = "conllu"
    layers = frozenset(
        "lemmas upos xpos feats heads deps misc names speakers addressees paragraph_starts".split()
    ) | {"offsets"}

    def __init__(self, losses: Counter[str]) -> None:
        super().__init__(losses)
        self._used_ids: set[str] = set()
        self._shared_ids: dict[str, str] = {}
        self._layout: str | None = None
        self._documents = 0

    def _render(self, document: Document, annotation: Annotation) -> str:
        remainder: Remainder = self._remainder(document) or self._new_remainder(document)
        misc = self._misc(document)
        verbatim = self._verbatim(Annotated(document, annotation))
        if verbatim:
            self._used_ids.update(entity.id for entity in annotation.entities)
            for node, cell in verbatim.cells.items():
                misc[node] = cell
        else:
            entities = self._with_valid_ids(with_heads(document, annotation))
            for node, brackets in render_entities(entities, self.losses).items():
                items = [] if misc[node] == "_" else misc[node].split("|")
                at = next(
                    (i for i, item in enumerate(items) if item.lower() > "entity="), len(items)
                )
                misc[node] = "|".join([*items[:at], f"Entity={brackets}", *items[at:]])
        layout = verbatim.layout if verbatim else STANDARD_LAYOUT
        comments = [list(block) for block in (*remainder.comments, remainder.trailing_comments)]
        self._declare(comments, document, annotation, layout)

        ids = document_ids(document)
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
        lines = []
        for block, sentence in zip(comments, document.sentences, strict=False):
            lines += [*block, *rows[sentence.start : sentence.stop], ""]
        return "\n".join([*lines, *comments[-1], ""])

    @staticmethod
    def _layer(document: Document, name: str) -> Sequence[str]:
        return [value or "_" for value in getattr(document, name) or ["_"] * len(document)]

    def _misc(self, document: Document) -> list[str]:
        misc = list(self._layer(document, "misc"))
        if document.misc is None:
            for node, tag in enumerate(document.names or ()):
                misc[node] = "_" if tag == "O" else f"NER={tag}"
            offsets = document.offsets or ()
            for node in word_nodes(document) if offsets else ():
                start, end = offsets[node]
                glued = bool((document.text or "")[end : end + 1].strip())
                added = "SpaceAfter=No|" * glued + f"TokenRange={start}:{end}"
                misc[node] = f"{misc[node]}|{added}".removeprefix("_|")
        return misc

    def _declare(
        self, comments: list[list[str]], document: Document, annotation: Annotation, layout: str
    ) -> None:
        """Make the comments say where the document starts and how its entities are laid out."""
        first = comments[0]
        at = next((i + 1 for i, comment in enumerate(first) if NEWDOC.fullmatch(comment)), 0)
        declared = False
        for block in comments:
            for i, comment in enumerate(block):
                if found := GLOBAL_ENTITY.fullmatch(comment):
                    declared = True
                    if verbatim_of(annotation) is None and found[1].strip() != layout:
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

    def _new_remainder(self, document: Document) -> Remainder:
        name = self._cell(document.id)
        start = [f"# newdoc id = {name}", f"# global.Entity = {STANDARD_LAYOUT}"]
        paragraphs = set(document.paragraph_starts)
        blocks = []
        for number, sentence in enumerate(document.sentences, 1):
            block = start if number == 1 else []
            if sentence.start in paragraphs:
                block.append("# newpar")
            # A slash in a sentence id would name a zone of a parallel treebank.
            block.append(f"# sent_id = {'_'.join(name.replace('/', ' ').split())}-{number}")
            for key, layer in (("speaker", document.speakers), ("addressee", document.addressees)):
                if layer and layer[sentence.start]:
                    block.append(f"# {key} = {self._cell(layer[sentence.start])}")
                if layer and len({layer[node] for node in sentence}) > 1:
                    self.losses[f"changes of {key} inside a sentence"] += 1
            block.append(f"# text = {_sentence_text(document, sentence)}")
            blocks.append(tuple(block))
        return Remainder(tuple(blocks), {}, () if blocks else tuple(start))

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
        return [entity._replace(id=ids[entity.id]) for entity in annotation.entities]


def document_ids(document: Document) -> list[str]:
    """The CoNLL-U id of each node."""
    ids = []
    for sentence in document.sentences:
        words = 0
        for node in sentence:
            words += node not in document.empty_nodes
            ids.append(document.empty_nodes.get(node) or str(words))
    return ids


def _sentence_text(document: Document, sentence: range) -> str:
    words = [node for node in sentence if node not in document.empty_nodes]
    if words and document.text is not None and document.offsets:
        text = document.text[document.offsets[words[0]][0] : document.offsets[words[-1]][1]]
    else:
        text = document.text_of(words)
    return " ".join(text.replace("\0", " ").split())
