"""Makes a network for some training documents, and runs the training loop on it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch

from ....modelfile.config import as_json
from ....protocols import TrainingData
from ....state import State
from ....util.cache import Key
from ....util.errors import PlugcorefError
from ....util.progress import Progress
from ....util.provenance import files_digest
from ....util.settings import recorded_settings
from ..config import DetectorConfig, EncoderConfig, NetworkConfig, RankerConfig
from ..encoder.running_text import sees_spaces
from ..encoder.torch_encoder import Encoder
from ..loading import for_this_run
from ..network.parses import inventories_of
from ..network.tags import inventory
from ..network.tensors import seeded
from ..network.torch_network import TorchNetwork
from ..settings import NetworkSettings
from .adapting import take_weights, widened
from .bonuses import first_bonuses
from .documents import TrainingCorpora, TrainingDocument, all_documents
from .learner import CorefLearner
from .loop import Loop, make_accelerator
from .probing import choose_probes

_Settings = TypeVar("_Settings", bound=NetworkSettings)

_STRETCH = 120  # words; the encoder has the wider context, and short runs make one quick batch
_STEPS = 2400  # that the default number of epochs aims at


def encoder_for(
    data: TrainingData, settings: _Settings, initial: State[NetworkConfig] | None
) -> tuple[Encoder, _Settings]:
    """With the settings whose defaults depend on it filled in."""
    old = for_this_run(initial.config, settings).encoder.revision if initial else None
    layers = [int(layer) for layer in (settings.encoder_layers or "").split(",") if layer]
    encoder = Encoder(settings.encoder, layers, old)
    is_text = settings.quantize != "none" or (
        not settings.spacing and sees_spaces(encoder.name, encoder.revision)
    )
    spacing = settings.spacing or ("text" if is_text else "words")
    if spacing == "words":
        data.warn_unused(["window", "overlap"], "the spacing is words")
    return encoder, replace(
        settings, spacing=spacing, encoder_layers=",".join(map(str, encoder.layers))
    )


def detector_config(
    settings: NetworkSettings,
    corpora: TrainingCorpora,
    candidate_probability: float = 1,
) -> DetectorConfig:
    documents = all_documents(corpora)
    zeros = Counter(label for each in documents for label in each.targets.zeros.values())
    least = min(10, sum(len(each.words) for each in documents) / 2000)  # rarer labels are noise
    return DetectorConfig(
        tags=list(inventory(tag for each in documents for tag in each.targets.tags)),
        zeros=sorted(label for label, count in zeros.items() if count >= least),
        candidate_probability=candidate_probability if candidate_probability < 1 else None,
        coordinations=settings.coordinations == "all",
    )


def new_network(
    data: TrainingData,
    settings: NetworkSettings,
    corpora: TrainingCorpora,
    encoder: Encoder,
    modules: tuple[DetectorConfig | None, RankerConfig | None],
    initial: State[NetworkConfig] | None,
) -> TorchNetwork:
    assert settings.spacing
    layers = (each.layers for each in all_documents(corpora))
    tuning = settings if settings.tunes_encoder else initial and initial.config.encoder
    config = NetworkConfig(
        encoder=EncoderConfig(
            name=encoder.name,
            revision=encoder.revision,
            layers=encoder.layers,
            layer_width=encoder.config.hidden_size,
            spacing=settings.spacing,
            english_spaces=bool(initial and initial.config.encoder.english_spaces),
            window=settings.window,
            overlap=settings.overlap,
            quantize=settings.quantize,
            finetune=tuning.finetune if tuning else None,
            lora_rank=tuning.lora_rank if tuning else None,
        ),
        width=settings.width,
        stretch=_STRETCH if settings.spacing == "text" else None,
        input_dropout=settings.input_dropout,
        syntax=settings.syntax,
        predicted_layers=inventories_of(layers) if settings.syntax == "predict" else {},
        schemes=list(corpora) if len(corpora) > 1 else [],
        bonuses=first_bonuses(data, corpora),
        scheme_bonuses={name: first_bonuses(data, [name]) for name in corpora if len(corpora) > 1},
        detector=modules[0],
        ranker=modules[1],
    )
    config = widened(config, initial.config, list(corpora)) if initial else config
    if settings.syntax == "predict" and "deprels" not in config.predicted_layers:
        raise PlugcorefError("syntax is predict, and no training document has trees to learn")
    with seeded(data.settings.random_seed):
        network = TorchNetwork(config, data.approach.make_network)
    if initial and data.initial:
        take_weights(network, initial, data.initial.settings.get("scheme"))
    if not settings.tunes_encoder:
        network.freeze_encoder()
    return network


def fit_network(
    data: TrainingData, settings: NetworkSettings, learner: CorefLearner, epochs: int | None
) -> int:
    """Returns the number of epochs that it was allowed."""
    network, documents, progress = learner.network, all_documents(learner.corpora), data.progress
    if not data.dev:
        data.warn_unused(["patience"], "there are no dev documents")
    if epochs is None:
        steps = len(learner.schedule(np.random.RandomState(0)))
        epochs = max(6, min(12 if data.initial else 30, math.ceil(_STEPS / steps)))
    accelerator = make_accelerator(settings.device, settings.precision)
    network.place(accelerator.device)
    words = sum(len(each.words) for each in documents)
    progress.say(f"Encoding {len(documents):,} documents, {words:,} words: {network.encoder.name}")
    with accelerator.main_process_first():  # the others then find its vectors in the cache
        if not data.initial:
            _standardise(network, documents, progress)
        elif not network.layers_above:  # its weights go with the means that it has
            for each in progress.bar(documents, "Encoding"):
                network.vectors(each.gold.document, store=True)
    if network.probes and not network.probes.weight.any():
        choose_probes(network, documents)
    own = recorded_settings(settings)
    loop = Loop(
        learner=learner,
        accelerator=accelerator,
        epochs=epochs,
        learning_rate=settings.learning_rate,
        seed=data.settings.random_seed,
        progress=progress,
        patience=settings.patience,
        checkpoint=data.checkpoint,
        log=data.log,
        may_keep_start=bool(data.initial and data.dev),
        fingerprint=Key(
            data.fingerprint(), own, files_digest(own.values()), as_json(network.config), epochs
        ).name,
    )
    is_narrow = settings.precision == "bf16" and accelerator.device.type == "cpu"
    has_adapters = settings.tunes_encoder and settings.lora_rank
    with network.encoder.in_bf16() if is_narrow and has_adapters else nullcontext():
        loop.run()
    network.freeze_encoder()
    return epochs


@torch.no_grad()
def _standardise(
    network: TorchNetwork, documents: Sequence[TrainingDocument], progress: Progress
) -> None:
    """Measures the mean and the deviation of the encoder's vectors, and fills the cache."""
    network.module.eval()
    sample = documents[:: max(1, len(documents) // 20)] if network.layers_above else documents
    total = squares = torch.zeros(network.encoder.width, dtype=torch.float64)
    count = 0
    for each in progress.bar(sample, "Encoding"):
        vectors = network.vectors(each.gold.document, store=True)[:256].cpu().double()
        total, squares = total + vectors.sum(0), squares + vectors.square().sum(0)
        count += len(vectors)
    network.word_encoder.mean.copy_(total / count)
    network.word_encoder.deviation.copy_(
        (squares / count - (total / count) ** 2).clamp_min(1e-6).sqrt()
    )
