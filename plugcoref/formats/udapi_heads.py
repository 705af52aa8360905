"""Mention heads from a UD tree, as CorefUD's own tooling (Udapi's MoveHead) chooses them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..corpus import Document, Entity, Mention


def with_tree_heads(document: Document, entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
    """Give a head to each mention that lacks one, if the document has a tree."""
    heads = document.heads
    if heads is None:
        return entities
    return tuple(
        replace(
            entity,
            mentions=tuple(
                mention if mention.head is not None else _headed(document, heads, mention)
                for mention in entity.mentions
            ),
        )
        for entity in entities
    )


def _headed(document: Document, heads: Sequence[int], mention: Mention) -> Mention:
    sentence = document.sentence_of(mention.first)
    nodes = [node for node in mention.nodes if document.sentence_of(node) == sentence]
    inside = set(nodes)
    words = [node for node in nodes if node not in document.empty_nodes] or nodes[:1]
    tops = [node for node in words if heads[node] not in inside]
    if len(tops) == 1:
        return mention._replace(head=tops[0])
    return mention._replace(head=_move_head(document, heads, document.sentences[sentence], words))


def _move_head(document: Document, heads: Sequence[int], sentence: range, words: list[int]) -> int:
    from udapi.block.corefud.movehead import MoveHead
    from udapi.core.coref import CorefMention
    from udapi.core.root import Root

    root = Root()
    nodes = {at: root.create_child() for at in sentence if at not in document.empty_nodes}
    for at, node in nodes.items():
        node.parent = nodes.get(heads[at], root)
    mention = CorefMention([nodes[at] for at in words], add_word_backlinks=False)
    head, _ = MoveHead(bugs="").find_head(mention)
    return next(at for at in words if nodes[at] is head)
