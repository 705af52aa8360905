"""Trains and restores the perceptron."""

from __future__ import annotations

import time

from ...errors import PlugcorefError, either
from ...features.weights import unpack
from ...pipeline.dev import Dev
from ...pipeline.graph_training import GraphTraining
from ...pipeline.loading import Loading
from ...pipeline.settings import GraphSettings
from ...pipeline.stages import Fitted, Resolver
from ...pipeline.training import Training
from ...settings import make_settings, settings_in
from .scorer import HASH_BITS, PerceptronScorer
from .settings import Settings
from .trainer import Trainer


def fit(training: Training) -> Fitted:
    settings, progress = _with_approachs_defaults(training), training.progress
    graphs = GraphTraining(training)
    finding, entities = graphs.fit_finder(), graphs.entity_scorer()
    trainer = Trainer(graphs.approach, settings, entities)
    for features, example in graphs.examples(graphs.found_groups(finding.for_training)):
        trainer.add(features, example)
    graphs.summarise()
    dev, scale = Dev(graphs, fixed=True), max(settings.cost_scaling, 10) / 2
    for epoch in range(1, settings.n_iter + 1):
        title, started = f"Epoch {epoch}/{settings.n_iter}", time.process_time()
        updates = sum(trainer.learn(*step) for step in progress.bar(trainer.schedule(), title))
        nanoseconds = 1e9 * (time.process_time() - started) / graphs.tally["arcs"]
        line = f"{title}: {updates:,} updates, {nanoseconds:,.0f} ns an arc"
        if dev or epoch == settings.n_iter:
            scorer = PerceptronScorer(trainer.averaged(), graphs.approach, scale)
            resolver = graphs.resolver(finding.finder, scorer, entities and entities.averaged())
        if dev:
            _, scores, resolver = dev.evaluate(resolver)
            line += f", {scores}"
        progress.say(line)
    config = {**finding.config, "hash_bits": HASH_BITS, "score_scale": scale}
    return graphs.fitted(dev.with_other_thresholds(resolver), settings, config)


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
        return make_settings(Settings, {**defaults, **training.options})
    except PlugcorefError as error:
        cause = f"in perceptron_defaults, {error.cause}"
        raise training.assembly.mistake(cause, "perceptron_defaults") from None
