"""The built-in clusterers.

Each takes the links that the decoder chose, with scores of the shape (links,), and returns groups
of coreferent mentions. Groups that share a mention become one entity, so a list of arcs is a valid
result.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt

from ..corpus.document import member_starts
from ..graph import Arcs, ScoredArcs
from ..graph.access import scored_arcs_of, table_of
from ..graph.clustering import AttributedQuotation, Clustering, ProbableLink
from ..lang.participants import JAPANESE_PARTICLES
from .average_link import average_link
from .names import kept_apart
from .participants import by_speakers
from .probabilities import arc_probabilities, likeliest_entities, with_probabilities

__all__ = [
    "AttributedQuotation",
    "AverageLink",
    "Clustering",
    "DistinctNames",
    "MinimumRisk",
    "ProbableLink",
    "agglomerative",
    "best_first",
    "closest_first",
    "distinct_names",
    "minimum_risk",
    "multilingual",
    "people",
    "transitive_closure",
]


def transitive_closure(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Every link counts."""
    return arcs


def best_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its best link, and of equals the closest."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), -scores, arcs.anaphors)))


def closest_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its closest link."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), arcs.anaphors)))


@dataclass(frozen=True)
class AverageLink:
    """Merges the two closest entities for as long as they are closer than `threshold`.

    Closeness is the mean, over every scored arc between them, of its score squashed into 0 to 1.
    With no threshold, training picks one on the dev data, or else it is 0.5.
    """

    threshold: float | None = None

    def calibrated(self, threshold: float | None, scale: float) -> AverageLink:
        """The same clusterer, with the threshold that a model has chosen."""
        return replace(self, threshold=threshold)

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
        arcs, scores = scored_arcs_of(arcs.graph) or (arcs, scores)
        closeness = (1 + np.tanh(scores / (2 * arcs.graph.score_scale))) / 2
        threshold = 0.5 if self.threshold is None else self.threshold
        return average_link(arcs, closeness, threshold)


@dataclass(frozen=True)
class DistinctNames:
    """Transitive closure that keeps the characters of a book apart, by their names.

    In a document of over `words` words, a recurring name whose link would join it to another
    bearer's name goes to its own last use instead. That takes links that lead back, one an anaphor
    at most. Any other document, and any other links, get plain transitive closure.
    """

    words: int = 10_000  # far more than any document that models are trained on

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs | ScoredArcs:
        document = arcs.graph.document
        is_book = len(document) > self.words and not member_starts(document)
        if not (is_book and _lead_back(arcs)):
            return arcs
        return _with_scores(kept_apart(arcs), scored_arcs_of(arcs.graph) or (arcs, scores))


@dataclass(frozen=True)
class MinimumRisk:
    """Links each mention to its most probable entity, and not along its most probable arc.

    It sums the `decoders.marginals` of all scored arcs into each entity, and the decoder's own
    choices play no part. A mention starts an entity unless the best one has a share of over
    `threshold`, of its sum and the dummy's. Its links have probabilities.
    """

    threshold: float = 0.5

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> Clustering:
        probable = arc_probabilities(scored_arcs_of(arcs.graph) or ScoredArcs(arcs, scores))
        links = likeliest_entities(probable, self.threshold)
        if isinstance(apart := distinct_names(links, np.zeros(len(links))), ScoredArcs):
            links = apart.arcs
        return with_probabilities(links, probable)


def people(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Clustering:
    """For English stories and conversations: works out who speaks, and keeps people apart."""
    from ..people.clusterer import cluster_people  # which a model without it need not wait for

    return cluster_people(arcs, scores)


def multilingual(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs | ScoredArcs:
    """As `distinct_names`, but where speakers are known, each one's "I" is an entity of its own.

    A Japanese particle is not linked. It may share a subword with a pronoun, and so look like it.
    """
    graph, document = arcs.graph, arcs.graph.document
    scored = scored_arcs_of(graph) or ScoredArcs(arcs, scores)
    if not _lead_back(arcs):
        return arcs
    if any(document.speakers or ()):
        arcs = by_speakers(arcs, scored)
    particles = {
        node
        for node, nodes in enumerate(table_of(graph).nodes, 1)
        if not nodes[1:] and document.words[nodes[0]] in JAPANESE_PARTICLES
    }
    links = _with_scores(_without(arcs, particles), scored)
    result = distinct_names(*links)
    return result if isinstance(result, ScoredArcs) else links


agglomerative = AverageLink()
distinct_names = DistinctNames()
minimum_risk = MinimumRisk()


def _lead_back(links: Arcs) -> bool:
    """And are one an anaphor at most."""
    is_single = len(np.unique(links.anaphors)) == len(links)
    return is_single and bool((links.antecedents < links.anaphors).all())


def _with_scores(links: Arcs, scored: tuple[Arcs, npt.NDArray[np.float64]]) -> ScoredArcs:
    """NaN for a link that was not scored."""
    (every, scores), size = scored, len(links.graph)
    antecedent_of, score_of = np.full(size, -1), np.full(size, np.nan)
    antecedent_of[links.anaphors] = links.antecedents
    taken = antecedent_of[every.anaphors] == every.antecedents
    score_of[every.anaphors[taken]] = scores[taken]
    return ScoredArcs(links, score_of[links.anaphors])


def _without(links: Arcs, nodes: set[int]) -> Arcs:
    """What was linked to one of the nodes is linked to that node's antecedent instead."""
    antecedents = dict(zip(links.anaphors.tolist(), links.antecedents.tolist(), strict=True))
    for anaphor, antecedent in sorted(antecedents.items()):
        if antecedent in nodes:
            antecedents[anaphor] = antecedents.get(antecedent, 0)
    pairs = [pair for pair in antecedents.items() if pair[1] and pair[0] not in nodes]
    return Arcs(links.graph, *np.array(pairs, dtype=np.int32).reshape(-1, 2).T)


def _distances(arcs: Arcs) -> npt.NDArray[np.int32]:
    return abs(arcs.anaphors - arcs.antecedents)


def _first_of_each(arcs: Arcs, order: npt.NDArray[np.intp]) -> Arcs:
    return arcs[order[np.flatnonzero(np.diff(arcs.anaphors[order], prepend=-1))]]
