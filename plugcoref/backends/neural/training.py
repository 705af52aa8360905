"""Trains a resolver with the neural backend."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from ... import decoders
from ...errors import PlugcorefError, warn
from ...features.arc_memory import ArcMemory
from ...pipeline.choosing import GOLD
from ...pipeline.dev import Dev, DevResult
from ...pipeline.graph_training import GraphTraining
from ...pipeline.resolver import GraphResolver
from ...pipeline.stages import Fitted, FittedFinder, Found
from ...pipeline.training import Training
from ...registry import installed
from ...search.approach import linking_labels
from .adapting import with_schemes
from .finder import NeuralFinder
from .fitting import fit_network, new_network, with_spacing
from .inputs import NetworkInputs
from .items import Items, marks_singletons, read_items
from .learner import CorefLearner, Ranking
from .network import Network
from .settings import RANKER_SIZES, Settings

_BONUSES = {
    "mention_bonus": (-0.5, 0.5, 1.0),
    "zero_bonus": (-1.0, -0.5, 0.5, 1.0),
    "link_bonus": (-0.5, 0.5),
}
_ZEROS_WEIGHT = 0.25
_BUILT_IN_DECODERS = (decoders.best_arc, decoders.best_label, decoders.best_tree)


def fit_resolver(training: Training, *, joint_anaphoricity: bool = False) -> Fitted:
    """With `joint_anaphoricity`, a module of its own scores the arcs to the dummy."""
    settings, graphs = with_spacing(_with_loss(training)), GraphTraining(training, "neural")
    finding = _other_finder(graphs)
    find = None
    if finding and settings.mentions != GOLD:
        find = partial(graphs.find, finder=finding.for_training)
    corpora, memory = read_items(training, settings.syntax, find), ArcMemory()
    scheme, corpora = with_schemes(training, corpora)
    graphs.settings = settings = replace(settings, scheme=scheme)
    _survey(graphs, corpora, memory)
    _check_fits(training, graphs)
    inputs = NetworkInputs(graphs.features)
    ranker: dict[str, Any] = {
        "joint_anaphoricity": joint_anaphoricity,
        "entity_vectors": bool(graphs.approach.build_entities),
        "outcomes": inputs.outcomes,
        "probes": settings.probes,
        "labels": len(linking_labels(graphs.approach)),
        "reads_listed_features": bool(inputs.of_arcs),
        **{name: getattr(settings, name) for name in RANKER_SIZES},
    }
    if finding:
        training.warn_unused(["candidate_probability"], "the network has no detector")
    elif (least := settings.candidate_probability or _candidate_probability(settings)) < 1:
        ranker["candidate_probability"] = least
    network = new_network(training, settings, corpora, ranker)
    assert settings.cost_scaling is not None
    ranking = Ranking(graphs, settings.loss, settings.cost_scaling, memory)
    learner, dev = CorefLearner(network, corpora, ranking), Dev(graphs, fixed=False)
    finder = finding.finder if finding else NeuralFinder(network)

    def resolver() -> GraphResolver:
        assert learner.scorer
        return graphs.resolver(
            finder, learner.scorer, learner.entities and learner.entities.averaged()
        )

    if dev:
        learner.judge = lambda: dev.evaluate(resolver())[:2]
    epochs, final = fit_network(training, settings, learner, settings.n_iter), resolver()
    if dev:
        result = _calibrated(network, dev, final)
        bonuses = ", ".join(
            f"{name} {network.config[name]:g}" for name in _BONUSES if name in network.config
        )
        training.progress.say(f"Chosen on dev: epoch {epochs['best_epoch']}, {bonuses}")
        training.progress.say(result.line)
        final = dev.with_calibration(dev.with_other_thresholds(result.resolver))
    config = {**(finding.config if finding else {}), **epochs, "network": network.config}
    return graphs.fitted(final, settings, config)


def _with_loss(training: Training) -> Settings:
    settings: Settings = training.settings
    approach, loss = training.assembly.approach, settings.loss
    if approach.make_network:
        training.warn_unused(["pair_width", "product_width"], "make_network replaces that scorer")
    if approach.loss and loss:
        warn(
            str(
                training.assembly.mistake(
                    f"loss has no effect, since -loss {loss} is given", "loss"
                )
            )
        )
    elif not approach.loss:
        loss = loss or ("marginal" if approach.decode in _BUILT_IN_DECODERS else "hinge")
    elif not approach.build_entities:
        training.warn_unused(["cost_scaling"], "the approach has a loss of its own")
    scaling = 1.0 if loss == "hinge" else 0.25
    given = settings.cost_scaling
    return replace(settings, loss=loss, cost_scaling=scaling if given is None else given)


def _candidate_probability(settings: Settings) -> float:
    """Among the mentions of many documents, a doubtful span finds a link too easily."""
    return 0.1 if settings.scope == "document" else 1


def _other_finder(graphs: GraphTraining) -> FittedFinder | None:
    """None where the network's own detector finds the mentions."""
    source = graphs.settings.mentions
    if source != GOLD and source not in installed("mentions"):
        cause = "the neural backend cannot take another model's detector"
        raise PlugcorefError(
            f"mentions is {source!r}, and must be syntax, gold or learned: {cause}"
        )
    return None if source == "learned" else graphs.fit_finder()


def _survey(graphs: GraphTraining, corpora: Items, memory: ArcMemory) -> None:
    """One pass over the arcs that the documents have before a detector is trained."""
    groups = (
        (
            [item.gold for item in group],
            [Found(i.gold.document, i.words.syntax, i.mentions) for i in group],
        )
        for corpus in corpora.values()
        for group in corpus
    )
    for _ in graphs.examples(groups, memory):
        pass
    more: dict[str, Any] = {"layers": []} if graphs.settings.syntax != "use" else {}
    start = graphs.training.start
    schemes = dict(start.stored.config.get("schemes", {})) if start else {}
    for name, corpus in corpora.items() if schemes or len(corpora) > 1 else ():
        names = [name] if len(corpora) > 1 else []
        style = graphs.training.corpora.style(*names)
        schemes[name] = {"singletons": marks_singletons(corpus), **style}
        more["schemes"] = schemes
    graphs.summarise(quiet=True, **more)
    if graphs.settings.scheme not in (None, *more.get("schemes", ())):
        raise PlugcorefError(f"scheme must name one of several corpora: {', '.join(corpora)}")


def _check_fits(training: Training, graphs: GraphTraining) -> None:
    """A network has an input for each thing that its templates read."""
    if start := training.start:
        if list(graphs.features.templates) != list(dict.fromkeys(start.stored.config["templates"])):
            raise PlugcorefError(f"the network of {start.name} cannot take other templates")
        if ("make_network" in start.stored.config["hooks"]) != bool(graphs.approach.make_network):
            raise PlugcorefError(f"{start.name} and the approach differ in make_network")


def _calibrated(network: Network, dev: Dev, resolver: GraphResolver) -> DevResult:
    """Move each bonus a little, and keep the move if the dev score gains."""
    best = dev.evaluate(resolver)
    movable = {
        "mention_bonus": network.detector is not None,
        "zero_bonus": network.detector is not None and "zero_bonus" in network.config,
        "link_bonus": best.resolver.threshold is None,  # or the threshold does its work
    }
    for name, moves in _BONUSES.items():
        if not movable[name]:
            continue
        start = chosen = network.config[name]
        for move in moves:
            network.config[name] = start + move
            result = dev.evaluate(resolver)
            # Zeros are too few to move the CoNLL score by more than chance does.
            weight = _ZEROS_WEIGHT * (name == "zero_bonus")
            if result.conll + weight * result.zeros > best.conll + weight * best.zeros:
                best, chosen = result, start + move
        network.config[name] = chosen
    return best
