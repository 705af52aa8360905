"""Tags, lemmas and a dependency tree for any document, guessed where its file has none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from sys import intern
from typing import TypeVar

from .._ext.columns import Remembered, take, where
from .._ext.trees import children_of
from ..corpus import UNATTACHED, Annotation, Document, Mention
from ..corpus.annotation import map_mentions
from ..lang import Language
from ..util.plugin_errors import plugin_errors
from . import constituency
from .conventions import DEFAULT_CONVENTIONS, Conventions
from .guessing import guess_head, guess_upos
from .quotations import Quoted, find_quotations
from .tokens import ESCAPES, PENN_TO_UPOS

_Value = TypeVar("_Value")


class Syntax:
    """Every layer has one value per node. An empty node hangs from its first DEPS governor."""

    def __init__(self, document: Document, conventions: Conventions = DEFAULT_CONVENTIONS) -> None:
        self.document = document
        self.conventions = conventions
        self.has_phrases = document.parse is not None and not self._has_dependencies
        self.has_tree = self.has_phrases or self._has_dependencies

    @property
    def _has_dependencies(self) -> bool:
        return self.document.heads is not None and self.document.deprels is not None

    @cached_property
    def lower(self) -> list[str]:
        return _normalised(self.document.words)

    @cached_property
    def language(self) -> Language:
        return self.conventions.language_of(self.lower, has_phrases=self.has_phrases)

    @cached_property
    def tags(self) -> Sequence[str]:
        """Penn tags for English where the file has them, and otherwise universal ones."""
        xpos = self.document.xpos
        return xpos if xpos and (self.language.penn_tags or not self.document.upos) else self.upos

    @cached_property
    def upos(self) -> Sequence[str]:
        document = self.document
        if document.upos:
            return document.upos
        if document.xpos and not PENN_TO_UPOS.keys().isdisjoint(document.xpos):
            return _universal_tags(document.xpos)
        starts, language = set(document.sentence_starts), self.language
        return [
            "PRON" if at in document.empty_nodes else guess_upos(word, at in starts, language)
            for at, word in enumerate(document.words)
        ]

    @cached_property
    def lemmas(self) -> Sequence[str]:
        """Lower-case. CoNLL-2012 gives lemmas for predicates alone, so there they are guessed."""
        document = self.document
        if document.lemmas and document.upos:
            lemmas = _normalised(document.lemmas)
            for node in where(document.lemmas, ["_"]):
                lemmas[node] = self.lower[node]
            return lemmas
        with plugin_errors(self.language.guess_lemma):
            return list(map(self.language.guess_lemma, self.lower, self.tags))

    @cached_property
    def speech(self) -> list[Quoted]:
        """The quotations that are somebody's words."""
        return [quoted for quoted in find_quotations(self.document) if quoted.is_speech]

    def features(self, node: int) -> Mapping[str, str]:
        return self.features_at([node])[0]

    def features_at(self, nodes: Sequence[int]) -> list[Mapping[str, str]]:
        feats = self.document.feats
        return _parsed_features(take(feats, nodes) if feats else ["_"] * len(nodes))

    @cached_property
    def _tree(self) -> constituency.Conversion:
        document = self.document
        if document.parse and self.has_phrases:
            return constituency.convert(document.parse, self.tags)
        heads = list(document.heads or [UNATTACHED] * len(document))
        deprels = list(document.deprels or ["_"] * len(document))
        for node in document.empty_nodes:
            governors = empty_node_governors(document, node)
            words = [(at, relation) for at, relation in governors if at not in document.empty_nodes]
            if words:
                heads[node], deprels[node] = words[0]
        return constituency.Conversion(heads, deprels, [])

    @cached_property
    def heads(self) -> list[int]:
        return self._tree.heads

    @cached_property
    def deprels(self) -> list[str]:
        return self._tree.deprels

    @property
    def nominal_phrases(self) -> list[constituency.Phrase]:
        return self._tree.nominal_phrases

    @cached_property
    def relations(self) -> list[str]:
        """Dependency relations without their subtypes."""
        return _universal_relations(self.deprels)

    @cached_property
    def children(self) -> list[list[int]]:
        return children_of(self.heads)

    def head_of(self, nodes: Sequence[int]) -> int:
        """The node that heads a mention: the highest in the tree, or a guess from the words."""
        if len(nodes) == 1:
            return nodes[0]
        upos = self.upos
        if not self.has_tree:
            words, tags = [self.lower[n] for n in nodes], [upos[n] for n in nodes]
            return nodes[guess_head(words, tags, self.language)]
        inside = set(nodes)
        tops = [node for node in nodes if self.heads[node] not in inside]
        if len(tops) == 1:
            return tops[0]
        nouns = [node for node in tops if upos[node] in ("NOUN", "PROPN", "PRON", "NUM")]
        for node, following in pairwise(nouns):
            if following != node + 1:  # in a run of nouns, the last is the head
                return node
        return nouns[-1] if nouns else next((n for n in tops if upos[n] != "PUNCT"), tops[0])


def with_heads(document: Document, annotation: Annotation) -> Annotation:
    """The annotation with a head on every mention."""
    if all(m.head is not None for entity in annotation.entities for m in entity.mentions):
        return annotation
    syntax = Syntax(document)

    def headed(mention: Mention) -> Mention:
        head = syntax.head_of(mention.nodes) if mention.head is None else mention.head
        return Mention(mention.nodes, head)

    return map_mentions(annotation, headed)


def enhanced_dependencies(document: Document, node: int) -> list[tuple[str, str]]:
    """The governor's CoNLL-U id and the relation, for each item in a node's DEPS."""
    items = (
        item.partition(":") for item in (document.deps[node] if document.deps else "").split("|")
    )
    return [(governor, relation) for governor, colon, relation in items if colon]


def empty_node_governors(document: Document, node: int) -> list[tuple[int, str]]:
    """As `enhanced_dependencies`, with node positions, and without the root."""
    sentence = document.sentence_of(node)
    starts = document.sentence_starts
    end = starts[sentence + 1] if sentence + 1 < len(starts) else len(document)
    nodes = range(starts[sentence], end)
    words = (at for at in nodes if at not in document.empty_nodes)
    position = {str(id): at for id, at in enumerate(words, 1)}
    position |= {document.empty_nodes[at]: at for at in nodes if at in document.empty_nodes}
    found = enhanced_dependencies(document, node)
    return [(position[id], relation) for id, relation in found if id in position]


@lru_cache(maxsize=256)
def for_language(function: Callable[..., _Value], language: Language) -> Remembered[_Value]:
    """Maps `function(language, *row)` over columns."""
    return Remembered(partial(function, language))


@Remembered
def _normalised(word: str) -> str:
    return intern(ESCAPES.get(word) or word.lower().replace("’", "'"))


@Remembered
def _universal_tags(tag: str) -> str:
    return intern(PENN_TO_UPOS.get(tag, "X"))


@Remembered
def _universal_relations(deprel: str) -> str:
    return intern(deprel.partition(":")[0])


@Remembered
def _parsed_features(feats: str) -> Mapping[str, str]:
    return {name: value for name, _, value in (item.partition("=") for item in feats.split("|"))}
