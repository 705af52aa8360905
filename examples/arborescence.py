"""A maximum spanning arborescence, in which a pronoun may point ahead: "When she woke, Ada..."

Arcs that point both ways can form cycles, so each mention can no longer choose on its own. Cycles
stay within a sentence, which makes a sentence the substructure.
"""

from itertools import groupby
from typing import Any

import networkx

from plugcoref import Arcs, GraphMention, MentionGraph

templates = ["ana.type ante.type ana.function mention_distance"]  # "negative" marks a cataphor

Arc = tuple[GraphMention, GraphMention]


def extract_substructures(doc: MentionGraph) -> list[list[Arc]]:
    substructures = []
    for _, group in groupby(doc.candidate_arcs(), key=lambda arc: arc[0].sentence):
        arcs = list(group)
        mentions = sorted({anaphor for anaphor, _ in arcs})
        ahead = [
            (pronoun, later)
            for pronoun in mentions
            for later in mentions
            if pronoun < later and pronoun.type == "pronoun" and later.type != "pronoun"
        ]
        substructures.append(arcs + ahead)
    return substructures


def decode(arcs: Arcs, scores: Any) -> list[int]:
    inside = set(arcs.anaphors.tolist())
    best: dict[tuple[int, int], int] = {}
    pairs = zip(arcs.anaphors.tolist(), arcs.antecedents.tolist(), strict=True)
    for position, (anaphor, antecedent) in enumerate(pairs):
        # The dummy and all earlier sentences are one root.
        edge = antecedent if antecedent in inside else 0, anaphor
        if edge not in best or scores[position] > scores[best[edge]]:
            best[edge] = position
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_weighted_edges_from((*edge, scores[position]) for edge, position in best.items())
    return [best[edge] for edge in networkx.maximum_spanning_arborescence(graph).edges]
