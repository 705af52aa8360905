"""Mention ranking with latent antecedents (Chang et al., 2012).

Each anaphor picks one antecedent, or the dummy. Training moves toward whichever correct
antecedent the model already likes best.
"""

from plugcoref import Arcs, MentionGraph, clusterers, decoders


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


decode = decoders.best_arc
cluster = clusterers.distinct_names
