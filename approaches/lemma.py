"""The head-lemma baseline: mentions corefer if their heads have one stem. It needs no training."""

import numpy as np
import numpy.typing as npt

from plugcoref import Arcs, MentionGraph, clusterers, decoders


def extract_substructures(doc: MentionGraph) -> Arcs:
    latest: dict[str, int] = {}
    antecedents = []
    for index, stem in enumerate(doc.column("stem"), 1):
        antecedents.append(latest.get(stem, 0))
        latest[stem] = index
    return Arcs(doc, np.arange(1, len(doc)), antecedents).by_arc()


def score_arcs(arcs: Arcs) -> npt.NDArray[np.float64]:
    return np.ones(len(arcs))


decode = decoders.best_arc
cluster = clusterers.distinct_names
