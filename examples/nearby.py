"""Mention ranking in plain Python: each mention picks one of the 50 before it, or the dummy."""

from typing import Any

from plugcoref import Arcs, GraphMention, MentionGraph


def extract_substructures(doc: MentionGraph) -> list[list[tuple[GraphMention, GraphMention]]]:
    mentions = doc.system_mentions
    return [
        [(anaphor, ante) for ante in [*reversed(mentions[max(1, i - 50) : i]), mentions[0]]]
        for i, anaphor in enumerate(mentions)
        if i
    ]


def decode(arcs: Arcs, scores: Any) -> list[int]:
    return [scores.argmax()]
