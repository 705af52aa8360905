"""Trains the mention detector alone, or takes it from a model, for another backend."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import chain

from ....corpus.editing import without_empty_nodes
from ....modelfile.archive import about_file, read_archive
from ....modelfile.config import ModelConfig, typed
from ....protocols import DocumentMentions, PredictOptions, TrainedFinder, TrainingData
from ....state import State, section
from ....syntax import Syntax
from ....util.errors import PlugcorefError
from ....util.settings import make_settings, settings_in
from ..config import FinderConfig
from ..finder import NeuralFinder
from ..loading import for_this_run
from ..network.tensors import seeded
from ..network.torch_network import TorchNetwork
from ..network.words import Words
from ..settings import NetworkSettings
from .adapting import check_unchanged
from .documents import read_corpora
from .fitting import detector_config, encoder_for, fit_network, new_network
from .learner import CorefLearner


class NoisyFinder(NeuralFinder):
    """Dropout stays on, so that it errs on its training data as it will on new text."""

    has_dropout = True

    def __init__(self, finder: NeuralFinder, seed: int) -> None:
        super().__init__(finder.network, finder.attributes)
        self._seed = seed

    def find(self, syntax: Syntax, options: PredictOptions) -> DocumentMentions:
        with seeded(self._seed, len(syntax.document)):
            return super().find(syntax, options)


def fit_finder(data: TrainingData, settings: NetworkSettings) -> TrainedFinder:
    source = data.settings.mentions
    finder, settings = _trained(data, settings) if source == "learned" else _borrowed(data, source)
    return TrainedFinder(finder, NoisyFinder(finder, data.settings.random_seed), settings)


def _trained(data: TrainingData, settings: NetworkSettings) -> tuple[NeuralFinder, NetworkSettings]:
    stored = data.initial.state if data.initial else None
    initial = State(stored.config.network, stored.arrays) if stored else None
    check_unchanged(data, settings, initial)
    encoder, settings = encoder_for(data, settings, initial)
    corpora = read_corpora(data, settings.syntax)
    modules = detector_config(settings, corpora), None
    network = new_network(data, settings, corpora, encoder, modules, initial)
    learner, finder = CorefLearner(network, corpora, settings.weight_decay), NeuralFinder(network)
    if data.dev:
        learner.judge = partial(_detection_f1, finder, data)
    fit_network(data, settings, learner, None)
    return finder, settings


def _borrowed(data: TrainingData, path: str) -> tuple[NeuralFinder, NetworkSettings]:
    described = settings_in(NetworkSettings)
    changeable = {
        name: v for name, v in data.given.items() if name in described and described[name].at_load
    }
    data.warn_unused(
        described.keys() - changeable.keys(), f"the detector of {path} is trained already"
    )
    file = read_archive(path, ModelConfig)
    pipeline = file.config.pipeline
    with about_file(path):
        if file.config.members:
            raise PlugcorefError("mentions must be one model, and this is an ensemble")
        role, stored = (
            ("finder", pipeline.finder)
            if pipeline and pipeline.finder
            else ("backend", file.config.backend)
        )
        if not pipeline or stored.name not in ("learned", "neural"):
            raise PlugcorefError("this model has no learned mention detector")
        own = stored.config if role == "finder" else {"network": stored.config, "attributes": None}
        config, settings = (
            typed(own, FinderConfig),
            make_settings(NetworkSettings, {**stored.settings, **changeable}),
        )
        # Only its own ranker knows to doubt the less probable candidates.
        detector = config.network.detector and replace(
            config.network.detector, candidate_probability=None
        )
        alone = for_this_run(replace(config.network, detector=detector, ranker=None), settings)
        network = TorchNetwork.loaded(State(alone, section(role, file.arrays)), settings.device)
        return NeuralFinder(network, config.attributes or pipeline.attributes), settings


def _detection_f1(finder: NeuralFinder, data: TrainingData) -> tuple[float, str]:
    options, right, total = PredictOptions(repeated=True), 0, 0
    for document, annotation in chain.from_iterable(data.dev.values()):
        words = Words(Syntax(document, data.conventions))
        gold = {words.span(mention)[:2] for mention in annotation.mentions}
        found = finder.find(Syntax(without_empty_nodes(document), data.conventions), options)
        spans = {span[:2] for span in map(Words(found.syntax).span, found.mentions)}
        right, total = right + 2 * len(gold & spans), total + len(gold) + len(spans)
    f1 = 100 * right / max(total, 1)
    return f1, f"dev mention F1 {f1:.2f}"
