"""Trains the mention detector alone, or takes it from a model, for another backend."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...corpus import Annotated
from ...corpus.editing import without_empty_nodes
from ...errors import PlugcorefError
from ...pipeline.archive import read_archive
from ...pipeline.stages import FittedFinder, Found, Request
from ...pipeline.stored import Stored, about_file, conventions_config
from ...pipeline.training import Training
from ...settings import make_settings, recorded_settings, settings_in
from ...syntax import Syntax
from .finder import NeuralFinder
from .fitting import fit_network, new_network, with_spacing
from .items import read_items
from .learner import CorefLearner
from .loop import seeded
from .restoring import restore_finder
from .settings import NetworkSettings
from .stored import network_settings
from .words import Words


class NoisyFinder(NeuralFinder):
    """Dropout stays on, so that it errs on its training data as it will on new text."""

    def __init__(self, finder: NeuralFinder, seed: int) -> None:
        super().__init__(finder.network, finder.conventions)
        self._seed = seed

    def find(self, syntax: Syntax, request: Request) -> Found:
        self.network.train(True)
        with seeded(self._seed, len(syntax.document)):
            return self._find(syntax, request)


def fit_finder(training: Training) -> FittedFinder:
    source = training.settings.mentions
    finder, config = _trained(training) if source == "learned" else _borrowed(training, source)
    config |= {"mentions": "learned", "network": finder.network.config}
    return FittedFinder(finder, NoisyFinder(finder, training.settings.random_seed), config)


def _trained(training: Training) -> tuple[NeuralFinder, dict[str, Any]]:
    start = training.start.stored if training.start else None
    inherited = network_settings(start) if start and "network" in start.config else {}
    settings = with_spacing(make_settings(NetworkSettings, {**inherited, **training.options}))
    corpora = read_items(training, settings.syntax)
    network = new_network(training, settings, corpora, {"outcomes": 0, "labels": 0})
    learner, finder = CorefLearner(network, corpora), NeuralFinder(network)
    if dev := [gold for corpus in training.dev.values() for gold in corpus]:
        learner.judge = partial(_detection_f1, finder, dev, training)
    fit_network(training, settings, learner, None)
    return finder, recorded_settings(settings)


def _borrowed(training: Training, path: str) -> tuple[NeuralFinder, dict[str, Any]]:
    described = settings_in(NetworkSettings)
    unused = [name for name, setting in described.items() if not setting.at_load]
    training.warn_unused(unused, f"the detector of {path} is trained already")
    stored = Stored(*read_archive(path))
    with about_file(path):
        if "network" not in stored.config:
            raise PlugcorefError("this model has no learned mention detector")
        if "members" in stored.config:
            raise PlugcorefError("mentions must be one model, and this is an ensemble")
        finder = restore_finder(stored, training.options)
        finder.conventions = finder.conventions or stored.conventions()
    return finder, {"finder_conventions": conventions_config(finder.conventions)}


def _detection_f1(
    finder: NeuralFinder, dev: Sequence[Annotated], training: Training
) -> tuple[float, str]:
    request, right, total = Request(settings=training.settings, repeated=True), 0, 0
    for document, annotation in dev:
        words = Words(Syntax(document, training.conventions))
        gold = {words.span(mention)[:2] for mention in annotation.mentions}
        found = finder.find(Syntax(without_empty_nodes(document), training.conventions), request)
        spans = {span[:2] for span in map(Words(found.syntax).span, found.mentions)}
        right, total = right + 2 * len(gold & spans), total + len(gold) + len(spans)
    f1 = 100 * right / max(total, 1)
    return f1, f"dev mention F1 {f1:.2f}"
