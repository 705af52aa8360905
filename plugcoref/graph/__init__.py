"""The graph of mentions, and sets of its arcs: values that no other layer writes into."""

from .arcs import Arcs, ScoredArcs
from .graph import GraphMention, MentionGraph

__all__ = ["Arcs", "GraphMention", "MentionGraph", "ScoredArcs"]
