"""The graph of mentions, and sets of its arcs."""

from .graph import Arcs, GraphMention, MentionGraph, ScoredArcs

__all__ = ["Arcs", "GraphMention", "MentionGraph", "ScoredArcs"]
