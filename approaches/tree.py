"""Latent antecedent trees (Fernandes et al., 2014): one structure, and one update, a document."""

from plugcoref import Arcs, MentionGraph, clusterers, decoders


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs().by_document()


decode = decoders.best_tree
cluster = clusterers.distinct_names

perceptron_defaults = {"n_iter": 12, "cost_scaling": 60}  # there are few updates, each a large one
