"""Reward rescaling (Clark and Manning, 2016): an arc costs what the whole clustering would lose.

A cost with a third parameter is given the current scores. `costs.b_cubed` takes each mention's best
arc by those, and works out B-cubed with every other arc in its place. Here that scales the costs
of the three kinds of error, so that the usual balance of links and new entities stays.
"""

from typing import Any

from plugcoref import Arcs, MentionGraph, costs, decoders

extract_substructures = MentionGraph.candidate_arcs
decode = decoders.best_arc


def cost(arcs: Arcs, consistent: Any, scores: Any) -> Any:
    return costs.default(arcs, consistent) * costs.b_cubed(arcs, consistent, scores)
