"""The multigraph of Martschat (2013), which needs no training.

Each positive relation between two mentions adds an edge, a negative one vetoes them all, and
edges weaken with distance. Each mention takes its heaviest antecedent.
"""

from typing import Any

import numpy as np
import numpy.typing as npt

from plugcoref import Arcs, MentionGraph, clusterers, decoders

Flags = npt.NDArray[np.bool_]


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


class _Pairs:
    """Attributes of both ends of all arcs."""

    def __init__(self, arcs: Arcs) -> None:
        self._arcs = arcs

    def _codes(self, name: str) -> tuple[dict[Any, int], npt.NDArray[np.intp]]:
        codes: dict[Any, int] = {"": 0, None: 0}
        column = self._arcs.graph.column(name)
        return codes, np.array([0, *(codes.setdefault(value, len(codes)) for value in column)])

    def ends(self, name: str) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
        column = np.array([0, *(value or 0 for value in self._arcs.graph.column(name))])
        return column[self._arcs.anaphors], column[self._arcs.antecedents]

    def are(self, name: str, *values: object) -> tuple[Flags, Flags]:
        codes, column = self._codes(name)
        found = np.isin(column, [codes.get(value, -1) for value in values])
        return found[self._arcs.anaphors], found[self._arcs.antecedents]

    def compare(self, name: str) -> tuple[Flags, Flags]:
        """Whether the two are known to be alike, and whether they are known to differ."""
        column = self._codes(name)[1]
        a, b = column[self._arcs.anaphors], column[self._arcs.antecedents]
        return (a == b) & (a > 0), (a != b) & (a > 0) & (b > 0)

    def sets(self, name: str, where: Flags) -> tuple[Flags, Flags]:
        """Whether the two share a member, and whether the anaphor has one of its own."""
        column = [frozenset(), *map(frozenset, self._arcs.graph.column(name))]
        shared, added = np.zeros_like(where), np.zeros_like(where)
        for at in np.flatnonzero(where):
            members, other = column[self._arcs.anaphors[at]], column[self._arcs.antecedents[at]]
            shared[at], added[at] = not members.isdisjoint(other), not members <= other
        return shared, added


def score_arcs(arcs: Arcs) -> npt.NDArray[np.float64]:
    pairs = _Pairs(arcs)
    pronoun, to_pronoun = pairs.are("type", "pronoun", "zero")
    name, to_name = pairs.are("type", "name")
    definite, _ = pairs.are("fine_type", "definite", "demonstrative", "possessed")
    generic, _ = pairs.are("fine_type", "bare", "bare plural")
    third, _ = pairs.are("person", "3")
    _, to_subject = pairs.are("function", "subject")
    _, to_unknown = pairs.are("gender", "")
    _, to_person = pairs.are("semantic_class", "person")
    gendered, _ = pairs.are("gender", "Masc", "Fem")
    neuter, _ = pairs.are("gender", "Neut")
    _, to_demonstrative = pairs.are("type", "demonstrative")
    same_head, same_string = pairs.compare("key")[0], pairs.compare("string")[0]
    sentences = np.subtract(*pairs.ends("sentence"))
    (start, other_start), (end, other_end) = pairs.ends("start"), pairs.ends("end")

    alias = pairs.sets("aliases", name & to_name)[0]
    new_modifier = pairs.sets("modifiers", same_head & ~pronoun & ~name)[1]
    anaphoric_pronoun = pronoun & third & (sentences <= 3) & ~to_demonstrative
    positive = (
        2.0 * (name & same_string)
        + (alias & (same_head | ~pairs.compare("name_type")[1]))
        + ((definite | (generic & same_string)) & same_head) * (1 + same_string)
        + anaphoric_pronoun * (1 + to_subject + pairs.compare("function")[0] / 2 + same_head)
        + (pronoun & to_pronoun & ~third & same_head)
        + (pronoun & pairs.compare("participant")[0])
    )
    negative = (
        ((other_start <= start) & (end <= other_end) & ~pronoun)
        | ((other_start <= start) & (end <= other_end) & ~pairs.are("is_list", True)[1])
        | new_modifier
        | pairs.compare("number")[1]
        | pairs.compare("gender")[1]
        | (pronoun & third & pairs.compare("person")[1])
        | (gendered & pronoun & to_unknown & ~to_person)
        | (neuter & to_person)
        | (pronoun & ~third & pairs.compare("participant")[1])
        | (neuter & pronoun & ~pairs.are("frame", "", "obj", "advcl", "cop")[0])
    )
    weights = np.where(negative, 0, positive) / (1 + np.abs(sentences))
    return np.where(arcs.antecedents == 0, 1e-9, weights)


decode = decoders.best_arc
cluster = clusterers.distinct_names
