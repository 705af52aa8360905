"""Mention pairs (Soon et al., 2001), clustered best first (Ng and Cardie, 2002)."""

import numpy as np

from plugcoref import Arcs, MentionGraph, clusterers, decoders

labels = ("+", "-")


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs(dummy=False).by_arc()


def extract_training_substructures(doc: MentionGraph) -> Arcs:
    """An anaphor's closest antecedent, and the candidates between the two.

    A mention with no antecedent gives all its candidates as negative pairs. Without those, the
    classifier never meets the mentions that it should leave alone.
    """
    arcs = doc.candidate_arcs(dummy=False)
    coreferent = doc.gold_links(arcs)
    closest = np.zeros(len(doc), dtype=np.int32)
    np.maximum.at(closest, arcs.anaphors[coreferent], arcs.antecedents[coreferent])
    return arcs.where(arcs.antecedents >= closest[arcs.anaphors]).by_arc()


decode = decoders.best_label
cluster = clusterers.best_first

perceptron_defaults = {"n_iter": 4}  # a step for each arc makes an epoch long
