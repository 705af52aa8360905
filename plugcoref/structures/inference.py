"""Calls an approach's parts, checks what they return, and turns the result into an annotation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import index
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import clusterers, decoders
from .._ext.learning import best_of_each
from .._ext.nodes import compile_pairs
from ..blame import blame, mistake
from ..corpus import Annotation, Entity, Link
from ..corpus.document import member_starts
from ..errors import quote
from .approach import Approach, Extractor
from .arcs import Arcs, Ints
from .characters import LONG_DOCUMENT, kept_apart
from .graph import GraphMention, MentionGraph

Floats = npt.NDArray[np.float64]


def extract(approach: Approach, graph: MentionGraph, *, training: bool = False) -> Arcs:
    extractor = training and approach.extract_training_substructures
    arcs = _checked_arcs(extractor or approach.extract_substructures, graph)
    if graph._pruned is not None:
        arcs = arcs.where(~graph._pruned[arcs.anaphors] | (arcs.antecedents == 0))
    if approach.build_entities:
        arcs = arcs[np.argsort(arcs.anaphors, kind="stable")].by_anaphor()
    return arcs


def _checked_arcs(extractor: Extractor, graph: MentionGraph) -> Arcs:
    with blame(extractor):
        result = extractor(graph)
        if not isinstance(result, Iterable):
            raise mistake(extractor, f"must return a list of lists of arcs, not {quote(result)}")
        if not isinstance(result, Arcs):
            result = [
                s if isinstance(s, list) else list(s) if isinstance(s, Iterable) else [s]
                for s in result
            ]
    if isinstance(result, Arcs):
        arcs = result
        ends = np.concatenate([arcs.anaphors, arcs.antecedents, [0]])
        if (
            len(arcs.anaphors) != len(arcs.antecedents)
            or ends.min() < 0
            or ends.max() >= len(graph)
        ):
            raise mistake(extractor, "returned arcs that are not between mentions of this document")
        offsets = arcs.offsets
        if (
            not len(offsets)
            or offsets[0]
            or offsets[-1] != len(arcs)
            or (np.diff(offsets) < 0).any()
        ):
            raise mistake(
                extractor, "returned offsets that do not rise from 0 to the number of arcs"
            )
    else:
        try:
            arcs = Arcs(graph, *compile_pairs(graph, result))
        except ValueError as error:
            raise mistake(
                extractor,
                "must return a list of substructures, each a list of (anaphor, antecedent) pairs "
                f"from doc.system_mentions; where a pair belongs it has {quote(error.args[0], 60)}",
            ) from None
    if not arcs.anaphors.all():
        raise mistake(extractor, "made the dummy an anaphor; arcs are (anaphor, antecedent)")
    if (arcs.anaphors == arcs.antecedents).any():
        raise mistake(extractor, "returned an arc from a mention to itself")
    return arcs


def native_choices(approach: Approach, arcs: Arcs) -> Ints | None:
    """Bounds of the runs of arcs from which a built-in decoder takes one each; None for others."""
    offsets = arcs.offsets
    starts = np.zeros(len(arcs) + 1, dtype=bool)
    starts[offsets] = True
    if approach.decode is decoders.best_label:
        starts[:] = True
    elif approach.decode is decoders.best_tree:
        steps = np.diff(arcs.anaphors)
        if (steps[~starts[1:-1]] < 0).any():  # an anaphor's arcs may not be together
            return None
        starts[1:-1] |= steps != 0
    elif approach.decode is not decoders.best_arc:
        return None
    return np.flatnonzero(starts).astype(np.int32)


def call_decoder(approach: Approach, arcs: Arcs, scores: Floats) -> list[int]:
    """Positions in the flattened scores. Call it under `blame`."""
    result = approach.decode(arcs, scores if approach.labels else scores[:, 0])
    try:
        positions = [index(at) for at in result]
    except TypeError:
        positions = _labelled_positions(approach, result)
    if positions and not (min(positions) >= 0 and max(positions) < scores.size):
        cause = f"returned {quote(result)} for {len(arcs)} arcs; positions count from 0"
        raise mistake(approach.decode, cause)
    return positions


def _labelled_positions(approach: Approach, result: Any) -> list[int]:
    labels = list(approach.labels)
    try:
        return [
            index(at) * len(labels)
            + (labels.index(label) if isinstance(label, str) else range(len(labels))[label])
            for at, label in result
        ]
    except (TypeError, ValueError, IndexError):
        shape = "(position, label) pairs" if labels else "positions, such as [scores.argmax()]"
        raise mistake(
            approach.decode, f"must return a list of {shape}, not {quote(result)}"
        ) from None


def decode(approach: Approach, arcs: Arcs, scores: Floats) -> npt.NDArray[np.int64]:
    """The decoder's choices in all substructures, as positions in the flattened scores."""
    width = scores.shape[1]
    choices = native_choices(approach, arcs)
    if choices is not None:
        return best_of_each(scores.ravel(), choices * width)
    chosen: list[int] = []
    with blame(approach.decode):
        for start, end in pairwise(arcs.offsets.tolist()):
            if start < end:
                found = call_decoder(approach, arcs[start:end], scores[start:end].copy())
                chosen += [start * width + at for at in found]
    return np.array(chosen, dtype=np.int64)


def link_scores(approach: Approach, scores: Floats) -> Floats:
    """One score an arc: that of its best linking label, less that of its best other one."""
    links = np.array(approach._links)
    others = 0 if links.all() else scores[:, ~links].max(axis=1)
    return scores[:, links].max(axis=1, initial=-np.inf) - others  # type: ignore[no-any-return]


def cluster(
    approach: Approach, arcs: Arcs, scores: Floats, chosen: npt.NDArray[np.int64], singletons: bool
) -> Annotation:
    """The entities of the decoder's choices. `scores` has a row of labels for each arc."""
    arcs.graph._scored = arcs, link_scores(approach, scores)
    rows, labels = np.divmod(chosen, scores.shape[1])
    joins = np.array(approach._links)[labels] & (arcs.antecedents[rows] > 0)
    links, own_scores = arcs[rows[joins]], scores.ravel()[chosen[joins]]
    if approach.cluster is clusterers.transitive_closure and _is_book(links):
        return _book_entities(arcs, links, singletons)
    with blame(approach.cluster):
        groups = _groups(approach, approach.cluster(links, own_scores))
    pairs = zip(links.anaphors.tolist(), links.antecedents.tolist(), strict=True)
    return annotate(
        arcs.graph, groups, dict(zip(pairs, own_scores.tolist(), strict=True)), singletons
    )


def _is_book(links: Arcs) -> bool:
    """Whether the document is long, and each mention has one earlier antecedent at most."""
    document = links.graph.document
    if len(document) <= LONG_DOCUMENT or member_starts(document):
        return False
    backward = (links.antecedents < links.anaphors).all()
    return bool(backward) and len(np.unique(links.anaphors)) == len(links)


def _book_entities(arcs: Arcs, links: Arcs, singletons: bool) -> Annotation:
    graph = arcs.graph
    assert graph._scored
    pairs = kept_apart(graph, zip(links.anaphors.tolist(), links.antecedents.tolist(), strict=True))
    antecedent_of = np.full(len(graph), -1)
    antecedent_of[[anaphor for anaphor, _ in pairs]] = [antecedent for _, antecedent in pairs]
    kept = antecedent_of[arcs.anaphors] == arcs.antecedents
    ends = zip(arcs.anaphors[kept].tolist(), arcs.antecedents[kept].tolist(), strict=True)
    scores = dict(zip(ends, graph._scored[1][kept].tolist(), strict=True))
    return annotate(graph, pairs, scores, singletons)


def _groups(approach: Approach, result: Any) -> list[Sequence[int]]:
    if isinstance(result, Arcs):
        return list(zip(result.anaphors.tolist(), result.antecedents.tolist(), strict=True))
    try:
        groups = [list(group) for group in result]
        if all(isinstance(member, GraphMention) for group in groups for member in group):
            return [[member.index for member in group if member.index] for group in groups]
    except TypeError:
        pass
    raise mistake(approach.cluster, "must return groups of mentions, such as a list of arcs")


def annotate(
    graph: MentionGraph,
    groups: Sequence[Sequence[int]],
    scores: dict[tuple[int, int], float],
    singletons: bool,
) -> Annotation:
    """The entities that the groups join. `scores` are those of the decoder's links."""
    leaders = list(range(len(graph)))

    def leader(node: int) -> int:
        while leaders[node] != node:
            leaders[node] = leaders[leaders[node]]
            node = leaders[node]
        return node

    for group in groups:
        for member in group[1:]:
            leaders[leader(member)] = leader(group[0])
    members: dict[int, list[int]] = {}
    for node in range(1, len(graph)):
        members.setdefault(leader(node), []).append(node)

    # An anaphor's decision is the arc that the clusterer kept, or else its best in the entity.
    kept = {(group[0], group[1]) for group in groups if len(group) == 2}
    decisions = {
        anaphor: antecedent
        for anaphor, antecedent in sorted(scores, key=lambda arc: (arc in kept, scores[arc]))
        if leader(anaphor) == leader(antecedent)
    }
    mentions = graph._mentions
    entities = (nodes for nodes in members.values() if singletons or len(nodes) > 1)
    return Annotation(
        tuple(
            Entity(f"e{number}", tuple(mentions[node - 1] for node in nodes))
            for number, nodes in enumerate(entities, 1)
        ),
        links=tuple(
            Link(mentions[anaphor - 1], mentions[antecedent - 1], scores[anaphor, antecedent])
            for anaphor, antecedent in sorted(decisions.items())
        ),
    )
