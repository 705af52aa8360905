"""Training examples: an approach's arcs with what gold says of them. Every backend uses these."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import numpy.typing as npt

from ..corpus import Annotated, Annotation, Document, Entity, Mention
from ..corpus.annotation import lacks_heads, text_order
from ..graph import Arcs
from ..graph.arrays import Flags, Floats
from ..graph.graph import Gold, anaphoric_nodes, view_for_plugin
from ..util.plugin_errors import mistake, parameter_names, plugin_errors, takes
from .approach import Approach, JointDecoder, linking_labels
from .decoding import call_decoder
from .space import received_array

MASKED = -1e12  # finite, because graph algorithms subtract scores from each other


@dataclass(frozen=True, slots=True)
class Example:
    """One graph's search space, and what gold says of it in arrays of (arcs, labels)."""

    arcs: Arcs
    consistent: Flags
    targets: Flags  # the consistent arcs that training may move toward
    costs: npt.NDArray[np.float32]
    learnable: npt.NDArray[np.int64]  # the substructures that have a target


def gold_of(
    document: Document,
    mentions: Sequence[Mention],
    gold: Annotated,
    tally: Counter[str],
    relation: str | None = None,
) -> Gold:
    """For the nodes of these mentions, which are matched as the format's official scorer does.

    An anaphor that has the `relation` to several entities seeks the last.
    """
    from ..evaluation.alignment import align, items_of  # which prediction does without
    from ..evaluation.protocol import official_protocol

    protocol = official_protocol(gold.document)
    protocol = replace(protocol, match="exact") if lacks_heads(gold) else protocol
    found = Annotation(tuple(Entity(str(at), (m,)) for at, m in enumerate(mentions, 1)))
    aligned = align(*items_of(gold, Annotated(document, found), protocol, Counter()), protocol)
    sizes = Counter(item.entity for item in aligned.key)
    numbers = {entity: number for number, entity in enumerate(sizes)}
    entities = np.full(len(mentions) + 1, -1, dtype=np.int32)
    for at, other in aligned.matches.items():
        entities[int(aligned.response[other].entity)] = numbers[aligned.key[at].entity]
        tally["coreferent mentions found"] += sizes[aligned.key[at].entity] > 1
    tally["coreferent mentions"] += sum(size for size in sizes.values() if size > 1)
    tally["singletons"] += sum(size == 1 for size in sizes.values())
    tally["gold entities"] += len(sizes)
    if relation in (None, "identity"):
        return Gold(entities)
    owners = {item.mention.nodes: numbers[item.entity] for item in aligned.key}
    wanted = {
        anaphor.nodes: owners.get(max(antecedents, key=text_order).nodes, -1)
        for kind, anaphor, antecedents in gold.annotation.relations
        if kind == relation
    }
    sought = np.full_like(entities, -1)
    for at, other in aligned.matches.items():
        sought[int(aligned.response[other].entity)] = wanted.get(aligned.key[at].mention.nodes, -1)
    tally[f"{relation} anaphors"] += len(wanted)
    return Gold(entities, sought)


def make_example(approach: Approach, arcs: Arcs, tally: Counter[str]) -> Example:
    """`arcs` are the search space of a graph that has its gold entities."""
    graph = arcs.graph
    anaphoric, coreferent = anaphoric_nodes(graph), graph.gold_links(arcs)
    # Where the search space holds no correct antecedent, the best that can be done is to link none.
    reachable = np.zeros(len(graph), dtype=bool)
    reachable[arcs.anaphors[coreferent]] = True
    starts_entity = ~(anaphoric & reachable)
    correct = coreferent | ((arcs.antecedents == 0) & starts_entity[arcs.anaphors])
    consistent = correct[:, None] == np.array(linking_labels(approach))

    targets = consistent
    if approach.gold_arcs:
        targets = _asked(approach, approach.gold_arcs, arcs, consistent).astype(bool) & consistent
    targets_before = np.concatenate([[0], np.cumsum(targets.any(axis=1))])
    learnable = np.flatnonzero(np.diff(targets_before[arcs.offsets]))
    tally["mentions"] += len(graph) - 1
    tally["arcs"] += len(arcs)
    tally["anaphors out of reach"] += int((anaphoric & ~reachable).sum())
    tally["substructures"] += int(np.count_nonzero(np.diff(arcs.offsets)))
    tally["learnable substructures"] += len(learnable)
    untrained = [np.zeros(consistent.shape)] if reads_scores(approach.cost) else []
    costs = _asked(approach, approach.cost, arcs, consistent, *untrained)
    return Example(arcs, consistent, targets, costs, learnable)


def reads_scores(cost: Callable[..., Any]) -> bool:
    """An optional third parameter may be a setting of the cost's own, unless it is so named."""
    return takes(cost, 3) and (not takes(cost, 2) or parameter_names(cost)[2:3] == ["scores"])


def with_costs_for(approach: Approach, example: Example, scores: Floats) -> Example:
    """With the costs that go with these scores, (arcs, labels), if the cost reads scores."""
    if not reads_scores(approach.cost):
        return example
    costs = _asked(approach, approach.cost, example.arcs, example.consistent, scores)
    return replace(example, costs=costs)


def _asked(
    approach: Approach, hook: Callable[..., Any], arcs: Arcs, *arrays: npt.NDArray[Any]
) -> npt.NDArray[np.float32]:
    """The `arrays` and the result have the shape (arcs, labels), whatever the hook sees."""
    given = [array.copy() if approach.labels else array[:, 0].copy() for array in arrays]
    shape = given[0].shape
    with plugin_errors(hook):
        answer = received_array(hook, hook(view_for_plugin(arcs), *given), np.float32, [shape])
    if np.isinf(answer).any():
        raise mistake(hook, "returned an infinite value")
    return answer.reshape(arrays[0].shape)


def cost_augmented_update(
    approach: Approach, example: Example, start: int, end: int, scores: Floats, cost_scaling: float
) -> tuple[list[int], list[int]]:
    """Decode the arcs from `start` to `end` twice: with costs added, and with wrong arcs masked.

    Returns what only the gold structure has, and what only the prediction has, as positions in the
    flattened `scores`. Both are empty if the prediction agrees with gold.
    Call it under `plugin_errors`.
    """
    arcs, costs = example.arcs[start:end], example.costs[start:end] * np.float32(cost_scaling)
    consistent, targets = example.consistent[start:end], example.targets[start:end]
    augmented = scores + costs
    if isinstance(approach.decode, JointDecoder):
        correct = consistent[:, linking_labels(approach).index(True)]
        predicted, gold, agrees = approach.decode.decode_both(arcs, augmented, costs, correct)
        if agrees:
            return [], []
    else:
        predicted = call_decoder(approach, arcs, augmented)
        if predicted and all(map(consistent.item, predicted)):
            return [], []
        gold = call_decoder(approach, arcs, np.where(targets, scores + costs, MASKED))
        if not all(map(targets.item, gold)):
            # Leave alone what no decode can get right.
            hopeless = {at for at in gold if not targets.item(at)}
            anaphors = {arcs.anaphors[at // scores.shape[1]] for at in hopeless}
            gold = [at for at in gold if at not in hopeless]
            predicted = [
                at for at in predicted if arcs.anaphors[at // scores.shape[1]] not in anaphors
            ]
    shared = set(gold).intersection(predicted)
    return [at for at in gold if at not in shared], [at for at in predicted if at not in shared]
