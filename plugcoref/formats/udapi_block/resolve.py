"""A Udapi block: `udapy -s .plugcoref.formats.udapi_block.Resolve model=MODEL < in.conllu`."""

from __future__ import annotations

from collections import Counter
from typing import Any

from udapi.core.block import Block

from ...api.loading import load
from ...corpus import Annotated
from ...syntax import with_heads
from ...syntax.view import empty_node_governors
from .. import conllu_reader
from ..conllu_entities import STANDARD_LAYOUT
from ..naming import INPUTS_NOTE, inputs_notes


class Resolve(Block):  # type: ignore[misc]
    """Replaces each document's entities by a model's; with no `model`, the bundled one's."""

    def __init__(self, model: str | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._model = load(model)

    def process_document(self, document: Any) -> None:
        for entity in list(document.coref_entities):
            for mention in list(entity.mentions):
                mention.remove()
        document.eid_to_entity.clear()
        document.meta["global.Entity"] = STANDARD_LAYOUT  # the input's may have no place for heads
        for node in document.nodes_and_empty:
            for key in list(filter(conllu_reader.is_coreference, node.misc)):
                del node.misc[key]
        for tree in document.trees:
            kept = (c for c in tree.comment.splitlines() if not INPUTS_NOTE.fullmatch(f"#{c}"))
            tree.comment = "".join(f"{line}\n" for line in kept)
        nodes = iter([node for tree in document.trees for node in tree.descendants_and_empty])
        lines = document.to_conllu_string().split("\n")
        for given, _ in conllu_reader.read(lines, "the Udapi document"):
            self._annotate(
                document, [next(nodes) for _ in given.words], given, self._model.predict(given)
            )

    @staticmethod
    def _annotate(target: Any, nodes: list[Any], given: Any, result: Annotated) -> None:
        document = result.document
        had = Counter((given.sentence_of(node), id) for node, id in given.empty_nodes.items())
        for node, id in sorted(document.empty_nodes.items()):
            if not had[document.sentence_of(node), id]:
                governor, relation = empty_node_governors(document, node)[0]
                zero = nodes[governor].create_empty_child(
                    relation, form="_", lemma="_", upos="PRON"
                )
                nodes.insert(node, zero)
        for note in inputs_notes(result.annotation) if nodes else ():
            nodes[0].root.add_comment(note.removeprefix("# "))
        for entity in with_heads(*result).entities:
            created = target.create_coref_entity()
            for mention in entity.mentions:
                words = [nodes[node] for node in mention.nodes]
                created.create_mention(head=nodes[mention.head or mention.first], words=words)
