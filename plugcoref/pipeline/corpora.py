"""The training corpora, which stream from their files until a backend needs them whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..corpus import Annotated, Mention
from ..corpus.annotation import map_mentions, shares_ids
from ..syntax import Syntax


class Corpora:
    """Annotated documents by the name of their corpus."""

    def __init__(self, corpora: Mapping[str, Iterable[Annotated]]) -> None:
        self._votes = {name: Counter[bool]() for name in corpora}
        self._corpora: Mapping[str, Iterable[Annotated]] = {
            name: _with_real_heads(corpus, self._votes[name]) for name, corpus in corpora.items()
        }

    def once(self) -> Mapping[str, Iterable[Annotated]]:
        """For the last pass over them."""
        return self._corpora

    def in_memory(self) -> dict[str, list[Annotated]]:
        self._corpora = corpora = {name: list(corpus) for name, corpus in self._corpora.items()}
        return corpora

    def documents(self) -> list[Annotated]:
        return [gold for corpus in self.in_memory().values() for gold in corpus]

    def have_first_word_heads(self, *names: str) -> bool:
        """Of the named corpora, or else of all, once they have been read."""
        return all(
            self._votes[name][True] > self._votes[name][False] for name in names or self._votes
        )


def has_singletons(singletons: int, entities: int) -> bool:
    """Whether a corpus marks singletons as a rule, and not by accident."""
    return 10 * singletons > entities


def _with_real_heads(corpus: Iterable[Annotated], votes: Counter[bool]) -> Iterator[Annotated]:
    """Some corpora converted to CorefUD call every mention's first word its head.

    Training needs the real heads. Predictions follow the corpus, or no head would match its key's,
    so `votes` counts the documents that have first words for heads, and those that do not.
    """
    for gold in corpus:
        document, annotation = gold
        mentions = (m for entity in annotation.entities for m in entity.mentions)
        if document.heads is None or not all(m.head == m.first for m in mentions):
            votes[False] += 1
            yield gold
            continue
        syntax = Syntax(document)
        real = map_mentions(annotation, lambda m: Mention(m.nodes, syntax.head_of(m.nodes)))  # noqa: B023
        votes[True] += real != annotation
        yield Annotated(document, replace(real, cross_document=shares_ids(annotation)))
