"""Trains and loads the perceptron."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ..._ext.kernel import Weights
from ...features.weights import unpack
from ...protocols import Trained, TrainingData
from ...search.approach import Approach, linking_labels
from ...settings import GraphSettings
from ...state import State
from ...util.errors import PlugcorefError, either
from ...util.settings import make_settings, settings_in
from .naming import label_offset, names_of, weightiest
from .scorer import HASH_BITS, PerceptronConfig, PerceptronScorer
from .settings import PerceptronSettings
from .trainer import Trainer

_NAMED_FEATURES = 200


def fit(data: TrainingData, settings: PerceptronSettings) -> Trained:
    settings = _with_approachs_defaults(data, settings)
    return fit_linear(data, settings, Trainer(data.approach, settings))


def fit_linear(data: TrainingData, settings: PerceptronSettings, trainer: Trainer) -> Trained:
    """The epochs of any linear model over the kernel's features."""
    if data.initial:
        trainer.weights.array[:] = unpack(HASH_BITS, data.initial.state.arrays).array
    for example in data.examples():
        if trainer.searches_entities:
            trainer.entities = trainer.entities or data.entity_scorer()
        trainer.add(example.features, example.by_label)

    def averaged(weights: Weights, names: dict[int, str] | None = None) -> Trained:
        entities = trainer.entities and trainer.entities.averaged()
        return Trained(trainer.scorer(weights, names), None, entities, settings)

    for epoch in data.epochs(settings.n_iter):
        started = time.process_time()
        steps = data.progress.bar(trainer.schedule(), f"Epoch {epoch}/{settings.n_iter}")
        updates = sum(trainer.learn(*step) for step in steps)
        pace = f"{1e9 * (time.process_time() - started) / data.counts['arcs']:,.0f} ns an arc"
        so_far = averaged(trainer.averaged()) if data.dev else None
        data.end_epoch(so_far, loss=trainer.epoch_loss(), updates=updates, note=pace)
    if data.initial and data.dev:
        state = data.initial.state
        scorer = trainer.scorer(unpack(HASH_BITS, state.arrays), state.config.feature_names)
        start = Trained(scorer, None, data.entity_scorer(), settings)
        if data.evaluate(start).conll > (data.log.epochs[-1].dev or 0):
            data.log.kept = 0
            return start
    weights = trainer.averaged()
    return averaged(weights, _feature_names(data, trainer, weights))


def _feature_names(data: TrainingData, trainer: Trainer, weights: Weights) -> dict[int, str]:
    """Of the largest weights, by their places."""
    places, initial, names = weightiest(weights, _NAMED_FEATURES), data.initial, dict[int, str]()
    if initial and {*initial.templates} <= {*data.features.templates}:
        names |= initial.state.config.feature_names or {}
    offset = label_offset(linking_labels(data.approach))
    names |= names_of({*places} - names.keys(), trainer.updated_arcs(), 1 << HASH_BITS, offset)
    return {place: names[place] for place in places if place in names}


def inherited_settings(recorded: Mapping[str, Any]) -> Mapping[str, Any]:
    return {"cost_scaling": recorded.get("cost_scaling")}  # which the weights' sizes follow


def load(state: State[PerceptronConfig], approach: Approach, settings: object) -> Trained:
    weights = unpack(state.config.hash_bits, state.arrays)
    return Trained(PerceptronScorer(state.config, weights, approach))


def _with_approachs_defaults(
    data: TrainingData, settings: PerceptronSettings
) -> PerceptronSettings:
    defaults, cls = data.approach.perceptron_defaults, type(settings)
    allowed = [name for name in settings_in(cls) if name not in settings_in(GraphSettings)]
    try:
        if unknown := sorted(defaults.keys() - set(allowed)):
            raise PlugcorefError(f"{unknown[0]} is not {either(allowed)}")
        inherited = inherited_settings(data.initial.settings) if data.initial else {}
        chosen = {name: data.given[name] for name in allowed if name in data.given}
        return make_settings(cls, {**asdict(settings), **defaults, **inherited, **chosen})
    except PlugcorefError as error:
        cause = f"in perceptron_defaults, {error.cause}"
        raise data.plugin_error(cause, "perceptron_defaults") from None
