"""Trains with the neural backend, or trains its mention detector alone."""

from __future__ import annotations

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .. import decoders
from ..corpus import Annotated
from ..corpus.annotation import distinct_mentions
from ..corpus.editing import without_empty_nodes, without_syntax
from ..corpus.joining import join_annotated
from ..errors import PlugcorefError, counted
from ..mentions import syntactic_mentions
from ..models.archive import read_archive, section
from ..models.base import Task
from ..models.graph_model import GraphModel
from ..models.graphs import Found
from ..neural.encoder import DEFAULT_ENCODER
from ..neural.learner import CorefLearner, Item
from ..neural.loop import Loop, make_accelerator, seeded
from ..neural.network import WIDTH, Network
from ..neural.pipeline import NeuralFinder, outcome_offsets, program_of
from ..neural.tags import inventory
from ..neural.targets import targets_of
from ..neural.words import Words
from ..syntax import Syntax, with_heads
from .dev import Dev, choose_other_thresholds
from .job import Job, has_singletons

_STEPS = 2400  # that the default number of epochs aims at
_BONUSES = {"mention_bonus": (-0.5, 0.5, 1.0), "link_bonus": (-0.5, 0.5)}
_NATIVE = (decoders.best_arc, decoders.best_label, decoders.best_tree)

Corpora = dict[str, list[list[Item]]]


def train_neural(job: Job) -> GraphModel:
    config, approach = job.config, job.approach
    job.default("loss", "marginal" if approach.decode in _NATIVE else "hinge")
    job.default("cost_scaling", 1.0 if config["loss"] == "hinge" else 0.25)
    corpora = _items(job)
    for groups in corpora.values():
        for group in groups:
            gold = [item.gold for item in group]
            job.example(gold, job.graph(gold, [Found(i.words.syntax, i.mentions) for i in group]))
    job.summarise(quiet=True)
    if config["syntax"] == "ignore":
        config["layers"] = []
    if len(corpora) > 1:
        config["schemes"] = {
            name: {
                "singletons": _singletons(own),
                "first_word_heads": job.has_first_word_heads(name),
            }
            for name, own in corpora.items()
        }
    if "scheme" in config and config["scheme"] not in config.get("schemes", ()):
        raise PlugcorefError(f"scheme must name one of several corpora: {', '.join(corpora)}")
    outcomes = outcome_offsets(program_of(approach, config["templates"]))[-1]
    learner = _learner(job, corpora, {"outcomes": outcomes, "labels": len(approach._links)})
    network, dev = learner.network, Dev(job, fixed=False)

    def model(*, store: bool = True) -> GraphModel:
        assert learner.scorer
        entities = learner.entities and learner.entities.averaged()
        finder = NeuralFinder(network, store=store)
        return GraphModel(config, approach, learner.scorer, finder, entities, job.marker)

    if dev:
        learner.judge = lambda: dev.evaluate(model())
    config |= _fit(job, learner, config.get("n_iter"))
    if dev:
        _calibrate(job, network, dev, final := model())
        choose_other_thresholds(job, final)
        config |= final._config
    config["network"] = network.config
    return model(store=False)


def learned_finder(job: Job) -> tuple[NeuralFinder, NeuralFinder]:
    """A detector for another backend: as it predicts, and as it reads the training documents."""
    config = job.config
    if (path := config["mentions"]) == "learned":
        learner = _learner(job, _items(job), {"outcomes": 0, "labels": 0})
        network = learner.network
        if dev := [gold for corpus in job.dev.values() for gold in corpus]:
            learner.judge = lambda: _detection_f1(NeuralFinder(network, store=True), dev)
        _fit(job, learner, None)
    else:
        stored, arrays = read_archive(path)
        if not stored.get("network", {}).get("tags"):
            raise PlugcorefError("this model has no learned mention detector", path)
        detector = stored["network"] | {"labels": 0}
        network = NeuralFinder.restore(detector, section("network", arrays), job.local).network
    config |= {"mentions": "learned", "network": network.config}
    return NeuralFinder(network), _SeededFinder(network, config["random_seed"])


class _SeededFinder(NeuralFinder):
    def __init__(self, network: Network, seed: int) -> None:
        super().__init__(network, store=True, noisy=True)
        self._seed = seed

    def find(self, task: Task, scheme: str | None) -> Found:
        with seeded(self._seed, len(task.document)):
            return super().find(task, scheme)


def _items(job: Job) -> Corpora:
    tally, source = Counter[str](), job.config["mentions"]
    use_syntax = job.default("syntax", "use") == "use"

    def item(gold: Annotated) -> Item:
        document = gold.document
        annotation = with_heads(document, gold.annotation)
        bare = Words(without_syntax(document))
        words = Words(document) if use_syntax else bare
        mentions = distinct_mentions(document, annotation.mentions)
        if source == "syntax":
            mentions = syntactic_mentions(Syntax(document))
        return Item(gold, words, bare, targets_of(words, annotation, tally), mentions)

    corpora = {
        name: [
            list(map(item, group))
            for group in job.groups(
                g for g in corpus if len(g.document) > len(g.document.empty_nodes)
            )
        ]
        for name, corpus in job.in_memory().items()
    }
    if not any(corpora.values()):
        raise PlugcorefError("the training input has no documents")
    if source == "learned" and (changes := +tally):
        job.progress.say(f"Gold mentions that the detector's tags cannot spell: {counted(changes)}")
    return {name: groups for name, groups in corpora.items() if groups}


def _singletons(groups: Sequence[Sequence[Item]]) -> bool:
    joined = (join_annotated([item.gold for item in group]) for group in groups)
    sizes = [len(entity.mentions) for gold in joined for entity in gold.annotation.entities]
    return has_singletons(sizes.count(1), len(sizes))


def _learner(job: Job, corpora: Corpora, ranker: dict[str, int]) -> CorefLearner:
    config = job.config
    items = [item for groups in corpora.values() for group in groups for item in group]
    depth = config.get("finetune")
    if depth not in (None, "all") and not (depth.isdecimal() and int(depth) > 0):
        raise PlugcorefError(f"finetune is {depth!r}, and must be all or a number of layers")
    zeros = Counter(label for item in items for label in item.targets.zeros.values())
    least = min(10, sum(len(item.words) for item in items) / 2000)  # rarer labels are noise
    learned = config["mentions"] == "learned"
    with seeded(config["random_seed"]):
        network = Network(
            {
                "encoder": job.default("encoder", DEFAULT_ENCODER),
                "finetune": depth if depth in (None, "all") else int(depth),
                "width": WIDTH,
                "syntax": config["syntax"] == "use",
                "schemes": list(corpora) if len(corpora) > 1 else [],
                "tags": inventory(t for item in items for t in item.targets.tags)
                if learned
                else [],
                "zeros": sorted(label for label, count in zeros.items() if count >= least),
                # A detector that knows only coreferent mentions is too shy without the larger one.
                "mention_bonus": 0.5 if all(map(_singletons, corpora.values())) else 1.5,
                "link_bonus": 0.0,
                "joint_anaphoricity": config.get("joint_anaphoricity", False),
                **ranker,
            }
        )
    return CorefLearner(job, network, corpora)


def _fit(job: Job, learner: CorefLearner, epochs: int | None) -> dict[str, Any]:
    config, network = job.config, learner.network
    items = [item for groups in learner.corpora.values() for group in groups for item in group]
    if epochs is None:
        steps = len(learner.schedule(np.random.RandomState(0)))
        epochs = max(6, min(30, math.ceil(_STEPS / steps)))
    if epochs < 1:
        raise PlugcorefError("n_iter must be 1 or more")
    accelerator = make_accelerator(job.local)
    network.place(accelerator.device)
    words = sum(len(item.words) for item in items)
    job.progress.say(f"Encoding {len(items):,} documents, {words:,} words: {network.encoder.name}")
    with accelerator.main_process_first():  # the others then find its vectors in the cache
        _standardise(job, network, items)
    digest = hashlib.sha256(json.dumps([config, network.config, epochs], sort_keys=True).encode())
    for item in items:
        digest.update(repr((item.gold.document.words, item.gold.annotation.entities)).encode())
    loop = Loop(
        learner=learner,
        accelerator=accelerator,
        epochs=epochs,
        learning_rate=job.default("learning_rate", 0.0015),
        seed=config["random_seed"],
        progress=job.progress,
        patience=job.default("patience", 5),
        checkpoint=job.checkpoint,
        fingerprint=digest.hexdigest(),
    )
    return loop.run() | {"n_iter": epochs}


@torch.no_grad()
def _standardise(job: Job, network: Network, items: Sequence[Item]) -> None:
    """Fills the cache too. A few dimensions of most encoders would otherwise drown the rest."""
    network.eval()
    sample = items[:: max(1, len(items) // 20)] if network.tuned else items
    total = squares = torch.zeros(network.encoder.width, dtype=torch.float64)
    count = 0
    for item in job.progress.bar(sample, "Encoding"):
        vectors = network.vectors(item.gold.document, store=True)[:256].cpu().double()
        total, squares = total + vectors.sum(0), squares + vectors.square().sum(0)
        count += len(vectors)
    network.reader.mean.copy_(total / count)
    network.reader.deviation.copy_((squares / count - (total / count) ** 2).clamp_min(1e-6).sqrt())


def _calibrate(job: Job, network: Network, dev: Dev, model: GraphModel) -> None:
    """Move each bonus a little, and keep the move if the dev score gains."""
    best = dev.evaluate(model)[0]
    for name, moves in _BONUSES.items():
        if name == ("link_bonus" if "threshold" in model._config else None):
            continue  # the threshold does its work
        start = chosen = network.config[name]
        for move in moves if network.detector or name == "link_bonus" else ():
            network.config[name] = start + move
            if (score := dev.evaluate(model)[0]) > best:
                best, chosen = score, start + move
        network.config[name] = chosen
    bonuses = ", ".join(f"{name} {network.config[name]:g}" for name in _BONUSES)
    job.progress.say(f"Chosen on dev: epoch {job.config['best_epoch']}, {bonuses}")
    job.progress.say(dev.evaluate(model)[1])


def _detection_f1(finder: NeuralFinder, dev: Sequence[Annotated]) -> tuple[float, str]:
    right = total = 0
    for document, annotation in dev:
        words = Words(document)
        gold = {words.span(mention)[:2] for mention in annotation.mentions}
        found = finder.find(Task(without_empty_nodes(document), None), None)
        spans = {span[:2] for span in map(Words(found.syntax.document).span, found.mentions)}
        right, total = right + 2 * len(gold & spans), total + len(gold) + len(spans)
    f1 = 100 * right / max(total, 1)
    return f1, f"dev mention F1 {f1:.2f}"
