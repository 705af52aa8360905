"""Mention ranking in which a pronoun looks back two sentences at most."""

import numpy as np

from plugcoref import Arcs, MentionGraph, decoders


def extract_substructures(doc: MentionGraph) -> Arcs:
    arcs = doc.candidate_arcs()
    sentence = np.array([0, *doc.column("sentence")])
    is_pronoun = np.array([False, *(kind == "pronoun" for kind in doc.column("type"))])
    too_far = sentence[arcs.anaphors] - sentence[arcs.antecedents] > 2
    return arcs.where(~(is_pronoun[arcs.anaphors] & too_far & (arcs.antecedents > 0)))


decode = decoders.best_arc
