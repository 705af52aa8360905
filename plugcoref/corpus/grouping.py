"""Which documents share a graph when entities span documents."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..util.extras import require
from . import Annotated, Document
from .document import document_error

_SAME_STORY = 0.88  # the cosine distance below which two groups of documents are merged


def groups_of(documents: Sequence[Document], scope: str, subtopics: str | None) -> list[list[int]]:
    """Positions of documents. Their order follows from their content, not their files or names."""
    keys = ["topic"] * (scope == "topic") + ["topic", "subtopic"] * (subtopics == "gold")
    groups: dict[tuple[str, ...], list[int]] = {}
    for at in sorted(range(len(documents)), key=lambda at: _fingerprint(documents[at])):
        document = documents[at]
        if "subtopic" in keys and "subtopic" not in document.metadata:
            raise document_error(document, 'gold subtopics are asked for, but it has no "subtopic"')
        if scope == "topic" and "topic" not in document.metadata:
            raise document_error(document, 'the scope is topic, but it has no "topic"')
        groups.setdefault(tuple(document.metadata.get(key, "") for key in keys), []).append(at)
    if subtopics != "predicted":
        return list(groups.values())
    return [story for members in groups.values() for story in _stories(documents, members)]


def annotated_groups(
    documents: Iterable[Annotated], scope: str, subtopics: str | None
) -> Iterator[list[Annotated]]:
    """As `groups_of`. With the scope document, no more is read than has been asked for."""
    if scope == "document":
        return ([gold] for gold in documents)
    listed = list(documents)
    groups = groups_of([gold.document for gold in listed], scope, subtopics)
    return ([listed[at] for at in members] for members in groups)


def _fingerprint(document: Document) -> tuple[bytes, str]:
    text = "\0".join(document.words).encode(errors="surrogatepass")
    return hashlib.sha256(text).digest(), document.id


def _stories(documents: Sequence[Document], members: list[int]) -> list[list[int]]:
    require("learn", "clustering documents")
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    if len(members) < 2:
        return [members]
    # The added word keeps the vocabulary from being empty.
    texts = [" ".join(("document", *documents[at].words)) for at in members]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
    distances = np.maximum(0, 1 - (vectors @ vectors.T).toarray())
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=_SAME_STORY
    )
    stories: dict[int, list[int]] = {}
    for at, label in zip(members, clustering.fit_predict(distances), strict=True):
        stories.setdefault(label, []).append(at)
    return list(stories.values())
