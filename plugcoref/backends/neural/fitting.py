"""Makes a network for some training documents, and runs the training loop on it."""

from __future__ import annotations

import hashlib
import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch

from ...corpus.document import contents_of
from ...errors import PlugcorefError
from ...pipeline.history import Recorder
from ...pipeline.training import Training
from ...progress import Progress
from ...provenance import bodies_of, files_digest
from ...settings import recorded_settings
from .adapting import start_network, take_weights, widened
from .encoder import Encoder
from .hub import current_revision
from .items import Item, Items, all_items, marks_singletons
from .learner import CorefLearner
from .loop import Loop, make_accelerator, seeded
from .network import Network
from .parses import inventories_of
from .probes import Trial, head_count
from .settings import NetworkSettings
from .tags import inventory
from .text_encoder import sees_spaces

_Settings = TypeVar("_Settings", bound=NetworkSettings)

_STRETCH = 120  # words; the encoder has the wider context, and short runs make one quick batch
_TRIAL_MENTIONS, _TRIAL_LENGTH = 6000, 400  # in all, and of one document, to choose the probes
_STEPS = 2400  # that the default number of epochs aims at


def with_spacing(settings: _Settings) -> _Settings:
    """The default depends on the encoder."""
    if settings.spacing:
        return settings
    is_text = settings.quantize != "none" or sees_spaces(
        settings.encoder, current_revision(settings.encoder)
    )
    return replace(settings, spacing="text" if is_text else "words")


def new_network(
    training: Training, settings: NetworkSettings, corpora: Items, ranker: Mapping[str, Any]
) -> Network:
    """`ranker` is that part of the configuration. With no labels, there is a detector alone."""
    items, depth = all_items(corpora), settings.finetune
    zeros = Counter(label for item in items for label in item.targets.zeros.values())
    least = min(10, sum(len(item.words) for item in items) / 2000)  # rarer labels are noise
    tags = (tag for item in items for tag in item.targets.tags)
    config: dict[str, Any] = {
        "encoder": settings.encoder,
        "finetune": int(depth) if depth and depth != "all" else depth,
        "width": settings.width,
        "input_dropout": settings.input_dropout,
        "weight_decay": settings.weight_decay,
        "syntax": settings.syntax == "use",
        "schemes": list(corpora) if len(corpora) > 1 else [],
        "tags": inventory(tags) if training.settings.mentions == "learned" else [],
        "zeros": sorted(label for label, count in zeros.items() if count >= least),
        # A detector that knows only coreferent mentions is too shy without the larger one.
        "mention_bonus": 0.5 if all(map(marks_singletons, corpora.values())) else 1.5,
        "link_bonus": 0.0,
        **ranker,
    }
    if config["zeros"]:
        config["zero_bonus"] = 0.0
    old = start_network(training, settings)
    if revision := (old and old.config.get("encoder_revision")) or current_revision(
        settings.encoder
    ):
        config["encoder_revision"] = revision
    if layers := settings.encoder_layers:
        config["encoder_layers"] = [int(layer) for layer in layers.split(",")]
    if wanted := config.get("probes"):
        config["probes"] = min(wanted, head_count(Encoder(settings.encoder, revision=revision)))
        if not config["probes"]:
            training.warn_unused(["probes"], "the encoder's attention heads cannot be read")
    if depth:
        config["lora"] = settings.lora_rank
    if settings.spacing == "text":
        config |= {"running_text": True, "quantised": settings.quantize == "int8"}
        config |= {"stretch": _STRETCH, "overlap": settings.overlap}
    else:
        training.warn_unused(["overlap"], "the spacing is words")
    if settings.coordinations == "all":
        config["coordinations"] = True
    if settings.syntax == "predict":
        config["predicted_layers"] = inventories_of(item.layers for item in items)
    if old:
        config = widened(config, old.config, corpora)
    if settings.syntax == "predict" and "deprels" not in config["predicted_layers"]:
        raise PlugcorefError("syntax is predict, and no training document has trees to learn")
    with seeded(training.settings.random_seed):
        network = Network(config, make_network=training.assembly.approach.make_network)
    if old and training.start:
        take_weights(network, old, training.start)
    return network


def fit_network(
    training: Training, settings: NetworkSettings, learner: CorefLearner, epochs: int | None
) -> dict[str, Any]:
    """Returns `n_iter`, `best_epoch` and `last_epoch`."""
    network, items, progress = learner.network, all_items(learner.corpora), training.progress
    if not any(training.dev.values()):
        training.warn_unused(["patience"], "there are no dev documents")
    goes_on = bool(training.start and "network" in training.start.stored.config)
    if epochs is None:
        steps = len(learner.schedule(np.random.RandomState(0)))
        epochs = max(6, min(12 if goes_on else 30, math.ceil(_STEPS / steps)))
    accelerator = make_accelerator(settings.device, settings.precision)
    network.place(accelerator.device)
    words = sum(len(item.words) for item in items)
    progress.say(f"Encoding {len(items):,} documents, {words:,} words: {network.encoder.name}")
    with accelerator.main_process_first():  # the others then find its vectors in the cache
        if not goes_on:
            _standardise(network, items, progress)
        elif not network.tuned:  # its weights go with the means that it has
            for item in progress.bar(items, "Encoding"):
                network.vectors(item.gold.document, store=True)
    if network.probes and not network.probes.weight.any():
        network.probes.choose(network.encoder, network.reader, _trials(network, items))
    loop = Loop(
        learner=learner,
        accelerator=accelerator,
        epochs=epochs,
        learning_rate=settings.learning_rate,
        seed=training.settings.random_seed,
        progress=progress,
        patience=settings.patience,
        checkpoint=training.checkpoint,
        recorder=training.recorder if learner.ranking else Recorder(),
        fingerprint=_fingerprint(training, settings, learner, epochs),
    )
    return loop.run() | {"n_iter": epochs}


def _fingerprint(
    training: Training, settings: NetworkSettings, learner: CorefLearner, epochs: int
) -> str:
    chosen = [recorded_settings(part) for part in (training.settings, settings)]
    templates = learner.ranking.graphs.features.templates if learner.ranking else None
    run: list[object] = [chosen, training.assembly.names, templates, learner.network.config, epochs]
    run += [files_digest(v for part in chosen for v in part.values()), list(training.dev)]
    run.append(bodies_of(vars(training.assembly.approach)))
    digest = hashlib.sha256(json.dumps(run, sort_keys=True).encode())
    for array in training.start.stored.arrays.values() if training.start else ():
        digest.update(array.tobytes())
    for corpus in ([item.gold for item in all_items(learner.corpora)], *training.dev.values()):
        digest.update(b"\0")
        for document, annotation in corpus:
            digest.update(repr((contents_of(document), annotation.entities)).encode())
    return digest.hexdigest()


@torch.no_grad()
def _standardise(network: Network, items: Sequence[Item], progress: Progress) -> None:
    """Fills the cache too. A few dimensions of most encoders would otherwise drown the rest."""
    network.eval()
    sample = items[:: max(1, len(items) // 20)] if network.tuned else items
    total = squares = torch.zeros(network.encoder.width, dtype=torch.float64)
    count = 0
    for item in progress.bar(sample, "Encoding"):
        vectors = network.vectors(item.gold.document, store=True)[:256].cpu().double()
        total, squares = total + vectors.sum(0), squares + vectors.square().sum(0)
        count += len(vectors)
    network.reader.mean.copy_(total / count)
    network.reader.deviation.copy_((squares / count - (total / count) ** 2).clamp_min(1e-6).sqrt())


@torch.no_grad()
def _trials(network: Network, items: Sequence[Item]) -> list[Trial]:
    network.eval()
    total, trials = sum(len(item.gold.annotation.mentions) for item in items), []
    for item in items[:: 1 + total // _TRIAL_MENTIONS]:
        document, annotation = item.gold
        found = sorted(
            (item.words.span(mention)[2], number)
            for number, entity in enumerate(annotation.entities)
            for mention in entity.mentions
        )
        if found:
            heads, entities = torch.tensor(found[:_TRIAL_LENGTH]).T
            spelt = [document.words[item.words.nodes[head]].lower() for head in heads.tolist()]
            words = torch.from_numpy(np.unique(spelt, return_inverse=True)[1])
            vectors = network.vectors(document, store=True).cpu()[heads]
            trials.append(Trial(network.reader.standardised(vectors).cpu(), entities, words))
    return trials
