"""Up to k antecedents for each anaphor (Martschat, 2017, "Structured Representations for
Coreference Resolution").

Training moves toward several right antecedents at once, and the best link makes the entities.
"""

from typing import Any

import numpy as np

from plugcoref import Arcs, MentionGraph, clusterers

K = 2

extract_substructures = MentionGraph.candidate_arcs
cluster = clusterers.best_first


def decode(arcs: Arcs, scores: Any) -> list[int]:
    """The best antecedents that beat the dummy, whose arc is the last."""
    best = np.argsort(-scores[:-1], kind="stable")[:K].tolist()
    return [at for at in best if scores[at] > scores[-1]] or [len(arcs) - 1]
