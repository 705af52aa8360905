"""cort's parse trees, which are NLTK's."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ..corpus import Mention
from ..syntax import Syntax
from ..util.errors import warn
from ..util.extras import require


def subtree(syntax: Syntax, mention: Mention) -> Any:
    """The lowest phrase that holds the mention. Without constituency trees, a flat noun phrase."""
    require("cort", "parse_tree")
    document = syntax.document
    sentence = document.sentence_of(mention.first)
    if document.parse is None or document.sentence_of(mention.last) != sentence:
        from nltk import ParentedTree

        if document.parse is None:
            warn("there are no constituency trees, so each parse_tree is a flat noun phrase")
        words = [ParentedTree(syntax.tags[at], [document.words[at]]) for at in mention.nodes]
        return ParentedTree("NP", words)
    tree, start = _sentence_trees(syntax)[sentence], document.sentence_starts[sentence]
    position = tree.treeposition_spanning_leaves(mention.first - start, mention.last - start + 1)
    return tree[position if mention.last > mention.first else position[:-2]]


@lru_cache(maxsize=2)
def _sentence_trees(syntax: Syntax) -> list[Any]:
    from nltk import ParentedTree

    document, trees = syntax.document, []
    assert document.parse
    for sentence in document.sentences:
        # Words go in afterwards, since one may be a bracket.
        text = "".join(document.parse[at].replace("*", " (TAG word)") for at in sentence)
        tree = ParentedTree.fromstring(f"(TOP {text})")
        if len(tree) == 1 and tree[0].height() > 2:
            tree = tree.pop()
        for at, leaf in zip(sentence, tree.subtrees(lambda t: t.height() == 2), strict=True):
            leaf.set_label(syntax.tags[at])
            leaf[0] = document.words[at]
        trees.append(tree)
    return trees
