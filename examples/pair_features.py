"""Features of a pair of mentions: a category, a number, and a number for all arcs at once.

plugcoref-train -features pair_features.py
"""

from typing import Any

from plugcoref import Arcs, GraphMention


def same_ending(anaphor: GraphMention, antecedent: GraphMention) -> bool:
    return anaphor.text[-4:] == antecedent.text[-4:]


def spelling(anaphor: GraphMention, antecedent: GraphMention) -> float:
    """The share of their letter trigrams that both have."""
    trigrams, other = anaphor.trigrams, antecedent.trigrams
    return len(trigrams & other) / (len(trigrams | other) or 1)


pair_features = {"same_ending": same_ending, "spelling": spelling}


def arc_features(arcs: Arcs) -> dict[str, Any]:
    return {"closeness": 1 / (arcs.anaphors - arcs.antecedents)}


templates = ["same_ending ana.type ante.type", "spelling ana.type head_match", "closeness ana.type"]
