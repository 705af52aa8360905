"""An approach, as an object."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

from .. import clusterers, costs, decoders
from ..features.entity_program import EntityFeatures
from ..features.plugin_values import PairFeatures
from ..graph import Arcs, MentionGraph
from ..graph.arrays import Flags, Floats
from ..graph.graph import MentionFeatures

Extractor = Callable[[MentionGraph], Any]


@dataclass(frozen=True, kw_only=True)
class Approach:
    """What a plugin module may define, as an object. docs/approaches.md describes each part.

    >>> import plugcoref
    >>> nearby = plugcoref.Approach(
    ...     extract_substructures=lambda doc: doc.candidate_arcs(window=10),
    ...     decode=plugcoref.decoders.best_arc,
    ...     pair_features={"rhyme": lambda a, b: a.text[-3:] == b.text[-3:]},
    ... )
    >>> plugcoref.train(nearby).config["pipeline"]["features"]["arc_features"]
    ['rhyme']
    """

    extract_substructures: Extractor
    decode: Callable[..., Any] = decoders.best_tree
    labels: Sequence[str] = ()
    cost: Callable[..., Any] = costs.default
    cluster: Callable[..., Any] = clusterers.transitive_closure
    extract_training_substructures: Extractor | None = None
    gold_arcs: Callable[..., Any] | None = None
    mention_features: MentionFeatures = field(default_factory=dict)
    templates: Sequence[str] = ()
    perceptron_defaults: Mapping[str, float] = field(default_factory=dict)
    build_entities: Callable[..., Any] | None = None
    entity_templates: Sequence[str] = ()
    entity_features: EntityFeatures = field(default_factory=dict)
    score_arcs: Callable[..., Any] | None = None
    find_mentions: Callable[..., Any] | None = None
    pair_features: PairFeatures = field(default_factory=dict)
    arc_features: Callable[..., Any] | None = None
    make_network: Callable[..., Any] | None = None
    loss: Callable[..., Any] | None = None


class JointDecoder:
    """A decoder that finds the prediction and the best gold structure in one call."""

    links: Sequence[bool]
    """For each label, whether it joins the two mentions."""

    def decode_both(
        self, arcs: Arcs, scores: Floats, costs: npt.NDArray[Any], correct: Flags
    ) -> tuple[list[int], list[int], bool]:
        """The positions of each, and whether the prediction agrees with gold."""
        raise NotImplementedError


def linking_labels(approach: Approach) -> list[bool]:
    """For each label, whether it joins the two mentions. An unlabelled arc does."""
    if isinstance(approach.decode, JointDecoder):
        return list(approach.decode.links)
    return [label != "-" for label in approach.labels] or [True]
