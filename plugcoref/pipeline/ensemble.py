"""Several models of one approach as one, which scores each arc by the mean of their scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..features import GraphFeatures
from ..graph import Arcs
from ..graph.arrays import Floats
from ..graph.candidates import Pairs, united
from ..modelfile.config import ModelConfig, ModelFile, TextConfig
from ..protocols import (
    ArcScorer,
    DocumentMentions,
    Ensembling,
    GraphScorer,
    PredictOptions,
    Pruning,
)
from ..state import State, prefixed, section
from ..syntax.conventions import AUTO
from ..util.errors import PlugcorefError
from .parts import ModelParts
from .pipeline import Pipeline, encoded, explained, usual_calibration

_OF_A_NETWORK = ("make_network", "loss")


def joined(models: Sequence[ModelFile]) -> ModelFile:
    """The first model's file, with the others inside it. Their order does not change its text."""
    if len(models) == 1:
        return models[0]
    first, *others = members = [member for model in models for member in members_of(model)]
    texts = [member.config.text for member in members]
    language = min((text.language for text in texts), key=lambda code: code == AUTO)
    text = TextConfig(language, max(text.layout for text in texts))  # structured, if any is
    arrays = dict(first.arrays)
    for number, other in enumerate(others, 2):
        arrays |= prefixed(f"member {number}", other.arrays)
    return State(replace(first.config, text=text, members=[m.config for m in others]), arrays)


def members_of(file: ModelFile) -> list[ModelFile]:
    """Undo `joined`."""
    own = {name: array for name, array in file.arrays.items() if not name.startswith("member ")}
    others = enumerate(file.config.members, 2)
    first = State(replace(file.config, members=[]), own)
    return [first, *(State(config, section(f"member {n}", file.arrays)) for n, config in others)]


def check_alike(first: ModelConfig, other: ModelConfig) -> None:
    """The first model's graph, attributes and decoder serve them all."""
    pairs = zip(_shared(first).items(), _shared(other).values(), strict=False)
    differences = [name for (name, own), theirs in pairs if own != theirs]
    if first.schemes and other.schemes and first.schemes != other.schemes:
        differences.append("schemes")
    uses = {config.backend.settings.get("syntax", "use") for config in (first, other)}
    if first.backend.name != other.backend.name and uses != {"use"}:
        differences.append("use of the input's syntax")
    for name in differences:
        raise PlugcorefError(f"models that predict together must not differ in their {name}")


def _shared(config: ModelConfig) -> dict[str, object]:
    shared: dict[str, object] = {"kind of backend": config.pipeline is None}
    if stored := config.pipeline:
        search, attributes, settings = stored.search, stored.attributes, config.backend.settings
        shared |= {"plugins": search.plugins, "labels": search.labels}
        shared |= {"hooks": [hook for hook in search.hooks if hook not in _OF_A_NETWORK]}
        shared |= {name: settings.get(name) for name in ("mentions", "scope")}
        shared |= {"relation": settings.get("relation") or "identity"}
        shared |= {"attributes": (attributes.version, attributes.language_versions)}
        shared |= {"anaphoricity detector": stored.anaphoricity}
    return shared


def ensemble_of(config: ModelConfig, models: Sequence[ModelParts]) -> ModelParts:
    """The first one's scheme, thresholds and calibration hold for the whole."""
    members = [model.pipeline for model in models if model.pipeline]
    if len(members) < len(models) or members[0].entities:
        raise PlugcorefError("only models that score arcs, and no entities, can predict together")
    first, *others = members
    finder, components = first.finder, dict(models[0].components)
    if isinstance(finder, Ensembling):
        finder = finder.joined([member.finder for member in others])
    for number, model in enumerate(models[1:], 2):
        components |= {f"member {number}/{name}": part for name, part in model.components.items()}
    requires = sorted({layer for member in members for layer in member.requires})
    pipeline = replace(first, finder=finder, scorer=_Mean(members), requires=requires)
    return ModelParts(config, components, pipeline, models[0].settings)


class _Mean(ArcScorer):
    """Each member reads the graph by its own templates."""

    def __init__(self, members: Sequence[Pipeline]) -> None:
        self._scorers = scorers = [member.scorer for member in members]
        self._sets, self.scale = [member.features for member in members], scorers[0].scale
        self._shares = [self.scale / scorer.scale / len(scorers) for scorer in scorers]

    def usual_calibration(self) -> tuple[float, float] | None:
        return usual_calibration(self._scorers[0])

    def _features(self, features: GraphFeatures) -> list[GraphFeatures]:
        return [
            features if own == features.set else GraphFeatures(own, features.values)
            for own in self._sets
        ]

    def encode(self, found: DocumentMentions, options: PredictOptions) -> DocumentMentions:
        own = found.encoding or [None] * len(self._scorers)
        parts = [
            encoded(scorer, found._replace(encoding=encoding), options)
            for scorer, encoding in zip(self._scorers, own, strict=True)
        ]
        return parts[0]._replace(encoding=[part.encoding for part in parts])

    def bind(self, features: GraphFeatures, mentions: Sequence[DocumentMentions]) -> GraphScorer:
        bound = [
            scorer.bind(own, [part._replace(encoding=part.encoding[at]) for part in mentions])
            for at, (scorer, own) in enumerate(
                zip(self._scorers, self._features(features), strict=True)
            )
        ]
        return _BoundMean(bound, self._shares)

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        totals: list[dict[str, float]] = [{} for _ in range(len(arcs))]
        members = zip(self._scorers, self._features(features), self._shares, strict=True)
        for scorer, own, share in members:
            for total, parts in zip(totals, explained(scorer, own, arcs), strict=True):
                total |= {name: total.get(name, 0) + share * part for name, part in parts.items()}
        return totals


@dataclass(frozen=True)
class _BoundMean:
    members: Sequence[GraphScorer]
    shares: Sequence[float]

    def candidates(self) -> Pairs | None:
        pruning = (member for member in self.members if isinstance(member, Pruning))
        chosen = [pairs for member in pruning if (pairs := member.candidates()) is not None]
        return united(*chosen) if chosen else None

    def score(self, arcs: Arcs) -> Floats:
        return np.tensordot(self.shares, np.array([m.score(arcs) for m in self.members]), axes=1)
