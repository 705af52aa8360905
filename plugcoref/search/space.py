"""Calls an approach's extractor, and keeps a checked, read-only copy of its search space."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.nodes import compile_pairs
from ..graph import Arcs, GraphMention, MentionGraph
from ..graph.access import frozen, has_same_nodes
from ..graph.arrays import Flags, Floats
from ..graph.graph import gold_withheld
from ..util.errors import quote
from ..util.plugin_errors import mistake, plugin_errors
from .approach import Approach, Extractor


def extract(
    approach: Approach, graph: MentionGraph, pruned: Flags | None = None, *, training: bool = False
) -> Arcs:
    """`pruned` has the shape (nodes,), and marks the nodes that get no antecedent."""
    if training and approach.extract_training_substructures:
        arcs = _checked_arcs(approach.extract_training_substructures, graph)
    else:
        with gold_withheld():
            arcs = _checked_arcs(approach.extract_substructures, graph)
    if pruned is not None:
        arcs = arcs.where(~pruned[arcs.anaphors] | (arcs.antecedents == 0))
    if approach.build_entities:
        arcs = arcs[np.argsort(arcs.anaphors, kind="stable")].by_anaphor()
    return frozen(arcs, graph)


def _checked_arcs(extractor: Extractor, graph: MentionGraph) -> Arcs:
    with plugin_errors(extractor):
        result = extractor(graph)
        if not isinstance(result, Iterable):
            raise mistake(extractor, f"must return a list of lists of arcs, not {quote(result)}")
        if not isinstance(result, Arcs):
            result = _compiled(extractor, graph, result)
        arcs = received_arcs(extractor, graph, result)
    offsets = arcs.offsets
    rising = offsets.ndim == 1 and len(offsets) and (np.diff(offsets) >= 0).all()
    if not rising or offsets[0] or offsets[-1] != len(arcs):
        raise mistake(extractor, "returned offsets that do not rise from 0 to the number of arcs")
    if not arcs.anaphors.all():
        raise mistake(extractor, "made the dummy an anaphor; arcs are (anaphor, antecedent)")
    if (arcs.anaphors == arcs.antecedents).any():
        raise mistake(extractor, "returned an arc from a mention to itself")
    return arcs


def _compiled(extractor: Extractor, graph: MentionGraph, result: Iterable[Any]) -> Arcs:
    substructures = [list(group) if isinstance(group, Iterable) else [group] for group in result]
    try:
        return Arcs(graph, *compile_pairs(graph, substructures))
    except ValueError as error:
        item = error.args[0]
    ends = item if isinstance(item, tuple | list) else ()
    if any(isinstance(end, GraphMention) and end.graph is not graph for end in ends):
        raise mistake(extractor, f"returned {quote(item, 80)}, with a mention of another document")
    raise mistake(
        extractor,
        "must return a list of substructures, each a list of (anaphor, antecedent) pairs "
        f"from doc.system_mentions; where a pair belongs it has {quote(item, 60)}",
    )


def received_arcs(plugin: object, graph: MentionGraph, arcs: Arcs) -> Arcs:
    """What a plugin returned, once it is known to be arcs between the mentions of `graph`."""
    if not has_same_nodes(graph, arcs.graph):
        raise mistake(plugin, "returned arcs of another document")
    arcs = Arcs(graph, arcs.anaphors, arcs.antecedents, arcs.offsets)
    if arcs.anaphors.ndim != 1 or arcs.anaphors.shape != arcs.antecedents.shape:
        raise mistake(plugin, "returned anaphors and antecedents that are not two lists of a size")
    ends = arcs.anaphors, arcs.antecedents
    if any(end.min(initial=0) < 0 or end.max(initial=0) >= len(graph) for end in ends):
        raise mistake(plugin, "returned arcs that are not between mentions of this document")
    return arcs


def received_array(
    plugin: object, result: Any, dtype: type, shapes: Sequence[tuple[int, ...]]
) -> npt.NDArray[Any]:
    """A copy of the numbers that a plugin returned, in one of `shapes` and with no NaN."""
    try:
        with np.errstate(over="ignore"):
            array: npt.NDArray[Any] = np.array(result, dtype=dtype, order="C")
    except (TypeError, ValueError, RuntimeError):
        raise mistake(plugin, f"must return an array of numbers, not {quote(result)}") from None
    if array.shape not in shapes:
        raise mistake(plugin, f"must return values of shape {shapes[0]}, not {array.shape}")
    if np.isnan(array).any():
        raise mistake(plugin, f"returned NaN for {np.isnan(array).sum():,} of {array.size:,} arcs")
    return array


def received_scores(plugin: object, result: Any, arcs: int, links: Sequence[bool]) -> Floats:
    """A plugin's scores with the shape (arcs, labels). One an arc is the linking label's."""
    labels = len(links)
    shapes = [(arcs, labels), (arcs * labels,), (1, arcs * labels)]
    if sum(links) == 1:
        shapes = [(arcs,), (arcs, 1), *shapes]
    scores = received_array(plugin, result, np.float64, shapes)
    if scores.size == arcs * labels:
        return scores.reshape(arcs, labels)
    return np.where(links, scores.reshape(arcs, 1), 0)
