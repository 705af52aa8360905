"""Scored pairs, clustered by average link (Cattan et al., 2021). Made for many documents."""

from plugcoref import Arcs, MentionGraph, clusterers, costs, decoders

labels = ("+", "-")


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs(dummy=False).by_arc()


decode = decoders.best_label
cost = costs.ByErrorType(1, 1, 1)
cluster = clusterers.AverageLink()
