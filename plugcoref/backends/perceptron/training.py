"""Trains and restores the perceptron."""

from __future__ import annotations

import time
from typing import Any

from ...errors import PlugcorefError, either
from ...features.weights import unpack
from ...pipeline.dev import Dev
from ...pipeline.garbage import paused_for_each
from ...pipeline.graph_training import GraphTraining
from ...pipeline.history import Epoch
from ...pipeline.loading import Loading
from ...pipeline.resolver import GraphResolver
from ...pipeline.settings import GraphSettings
from ...pipeline.stages import Fitted, Resolver
from ...pipeline.stored import Stored
from ...pipeline.training import Training
from ...settings import make_settings, settings_in
from .inspection import stored_names
from .naming import label_offset, names_of, weightiest
from .scorer import HASH_BITS, PerceptronScorer
from .settings import Settings
from .trainer import Trainer

_NAMED_FEATURES = 200


def fit(training: Training) -> Fitted:
    settings, progress = _with_approachs_defaults(training), training.progress
    graphs = GraphTraining(training)
    finding, trainer = graphs.fit_finder(), Trainer(graphs.approach, settings)
    if training.start:
        trainer.weights.array[:] = unpack(HASH_BITS, training.start.stored.arrays).array
    for features, example in paused_for_each(
        graphs.examples(graphs.found_groups(finding.for_training))
    ):
        trainer.entities = trainer.entities or graphs.entity_scorer()
        trainer.add(features, example)
    graphs.summarise()
    dev, scale = Dev(graphs, fixed=True), max(settings.cost_scaling, 10) / 2

    def averaged() -> GraphResolver:
        scorer = PerceptronScorer(trainer.averaged(), graphs.approach, scale)
        entities = trainer.entities and trainer.entities.averaged()
        return graphs.resolver(finding.finder, scorer, entities)

    result = None
    for epoch in range(1, settings.n_iter + 1):
        title, started = f"Epoch {epoch}/{settings.n_iter}", time.process_time()
        updates = sum(trainer.learn(*step) for step in progress.bar(trainer.schedule(), title))
        nanoseconds = 1e9 * (time.process_time() - started) / graphs.tally["arcs"]
        line = f"{title}: {updates:,} updates, {nanoseconds:,.0f} ns an arc"
        result = dev.evaluate(averaged()) if dev else None
        progress.say(f"{line}, {result.line}" if result else line)
        score = result.conll if result else None
        if not training.recorder.goes_on_after(Epoch(epoch, updates=updates, dev=score)):
            break
    resolver = result.resolver if result else averaged()
    config = {**finding.config, "hash_bits": HASH_BITS, "score_scale": scale}
    config["feature_names"] = _feature_names(training, trainer, resolver)
    return graphs.fitted(dev.with_other_thresholds(resolver), settings, config)


def _feature_names(training: Training, trainer: Trainer, resolver: GraphResolver) -> dict[str, str]:
    """Of the largest weights, by their places."""
    scorer, size = resolver.scorer, 1 << HASH_BITS
    assert isinstance(scorer, PerceptronScorer)
    places, start = weightiest(scorer.weights, _NAMED_FEATURES), training.start
    is_continued = start and {*start.stored.config["templates"]} <= {*resolver.features.templates}
    names = stored_names(start.stored, size) if start and is_continued else {}
    wanted = {*places} - names.keys()
    names |= names_of(wanted, trainer.updated_arcs(), size, label_offset(scorer.scored_labels))
    return {str(place): names[place] for place in places if place in names}


def inherited_settings(stored: Stored) -> dict[str, Any]:
    return {"cost_scaling": stored.config.get("cost_scaling")}  # which the weights' sizes follow


def restore(loading: Loading) -> Resolver:
    stored = loading.stored
    weights = unpack(stored.value("hash_bits", int), stored.arrays)
    scorer = PerceptronScorer(weights, loading.approach, stored.value("score_scale", float))
    return loading.resolver(loading.finder(), scorer)


def _with_approachs_defaults(training: Training) -> Settings:
    defaults = training.assembly.approach.perceptron_defaults
    allowed = [name for name in settings_in(Settings) if name not in settings_in(GraphSettings)]
    try:
        if unknown := sorted(defaults.keys() - set(allowed)):
            raise PlugcorefError(f"{unknown[0]} is not {either(allowed)}")
        shared = {name: getattr(training.settings, name) for name in settings_in(GraphSettings)}
        inherited = inherited_settings(training.start.stored) if training.start else {}
        return make_settings(Settings, {**shared, **defaults, **inherited, **training.options})
    except PlugcorefError as error:
        cause = f"in perceptron_defaults, {error.cause}"
        raise training.assembly.mistake(cause, "perceptron_defaults") from None
