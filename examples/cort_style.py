"""Mention ranking as a cort plugin is written: a Perceptron subclass that returns seven values."""

from typing import Any

from plugcoref import GraphMention, MentionGraph, perceptrons

Arc = tuple[GraphMention, GraphMention]


def extract_substructures(doc: MentionGraph) -> list[list[Arc]]:
    return [list(arcs) for arcs in doc.candidate_arcs().substructures()]


class Ranker(perceptrons.Perceptron):
    def argmax(self, substructure: list[Arc], arc_information: Any) -> tuple[Any, ...]:
        best, score, gold, gold_score, agrees = self.find_best_arcs(substructure, arc_information)
        return [best], [], [score], [gold], [], [gold_score], agrees
