"""Mention ranking, trained on the closest correct antecedent (Denis and Baldridge, 2008)."""

import numpy as np
import numpy.typing as npt

from plugcoref import Arcs, MentionGraph, clusterers, decoders


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


decode = decoders.best_arc
cluster = clusterers.distinct_names


def gold_arcs(arcs: Arcs, consistent: npt.NDArray[np.bool_]) -> npt.NDArray[np.bool_]:
    correct = np.flatnonzero(consistent)
    # Candidates run from near to far, so an anaphor's first correct arc is its closest.
    _, first = np.unique(arcs.anaphors[correct], return_index=True)
    closest = np.zeros_like(consistent)
    closest[correct[first]] = True
    return closest
