"""Trains a resolver with the neural backend."""

from __future__ import annotations

from dataclasses import replace

from .... import decoders
from ....corpus import Annotated
from ....protocols import DocumentMentions, Trained, TrainingData
from ....search.approach import linking_labels
from ....syntax import Syntax
from ....util.errors import PlugcorefError, warn
from ....util.registry import installed, names_code
from ..config import RankerConfig
from ..encoder.torch_encoder import Encoder
from ..finder import NeuralFinder
from ..network.inputs import NetworkInputs
from ..scorer import NeuralScorer
from ..settings import RANKER_SIZES, NeuralSettings
from .adapting import check_unchanged
from .bonuses import choose_bonuses
from .documents import TrainingCorpora, all_documents, read_corpora
from .entity_types import common_types
from .fitting import detector_config, encoder_for, fit_network, new_network
from .learner import CorefLearner, Ranking
from .probing import head_count

_BUILT_IN_DECODERS = (decoders.best_arc, decoders.best_label, decoders.best_tree)


def fit_resolver(
    data: TrainingData, settings: NeuralSettings, *, joint_anaphoricity: bool
) -> Trained:
    if settings.mentions not in ("gold", *installed("mentions")) and not names_code(
        settings.mentions
    ):
        wanted = "syntax, gold or learned: the neural backend cannot take another model's detector"
        raise PlugcorefError(f"mentions is {settings.mentions!r}, and must be {wanted}")
    initial, detects = data.initial.state if data.initial else None, settings.mentions == "learned"
    check_unchanged(data, settings, initial)
    encoder, settings = encoder_for(data, _with_loss(data, settings), initial)
    corpora = read_corpora(data, settings.syntax, None if detects else data.mentions)
    _choose_features(data, corpora)
    if not detects:
        data.warn_unused(["candidate_probability"], "the network has no detector")
    # Among the mentions of many documents, a doubtful span finds a link too easily.
    least = settings.candidate_probability or (
        0.1 if detects and settings.scope == "document" else 1
    )
    ranker = _ranker_config(data, settings, encoder, joint_anaphoricity)
    detector = detector_config(settings, corpora, least) if detects else None
    network = new_network(data, settings, corpora, encoder, (detector, ranker), initial)
    assert settings.cost_scaling is not None
    scorer, finder = (
        NeuralScorer(network, data.approach),
        NeuralFinder(network) if detects else None,
    )
    learner = CorefLearner(
        network,
        corpora,
        settings.weight_decay,
        Ranking(data, scorer, settings.loss, settings.cost_scaling),
    )

    def trained() -> Trained:
        return Trained(scorer, finder, learner.entities and learner.entities.averaged())

    if data.dev:
        learner.judge = lambda: data.evaluate(trained())[:2]
    epochs = fit_network(data, settings, learner, settings.n_iter)
    if data.dev:
        choose_bonuses(data, network, trained())
    chosen = replace(settings, n_iter=epochs, probes=ranker.probes, candidate_probability=least)
    return replace(trained(), settings=chosen)


def _with_loss(data: TrainingData, settings: NeuralSettings) -> NeuralSettings:
    approach, loss = data.approach, settings.loss
    if approach.make_network:
        data.warn_unused(["pair_width", "product_width"], "make_network replaces that scorer")
    if approach.loss and loss:
        warn(str(data.plugin_error(f"loss has no effect, since -loss {loss} is given", "loss")))
    elif not approach.loss:
        loss = loss or ("marginal" if approach.decode in _BUILT_IN_DECODERS else "hinge")
    elif not approach.build_entities:
        data.warn_unused(["cost_scaling"], "the approach has a loss of its own")
    scaling, given = 1.0 if loss == "hinge" else 0.25, settings.cost_scaling
    return replace(settings, loss=loss, cost_scaling=scaling if given is None else given)


def _choose_features(data: TrainingData, corpora: TrainingCorpora) -> None:
    """In one pass over the arcs that the documents have before a detector is trained."""
    read = {id(each.gold): each for each in all_documents(corpora)}

    def mentions(gold: Annotated) -> DocumentMentions:
        if (own := read.get(id(gold))) is None:  # since it has no words
            return DocumentMentions(gold.document, Syntax(gold.document, data.conventions), [])
        return DocumentMentions(gold.document, own.words.syntax, own.mentions)

    for _ in data.examples(mentions, "neural"):
        pass
    if initial := data.initial:  # whose network has an input for each thing that its templates read
        if list(data.features.templates) != list(dict.fromkeys(initial.templates)):
            raise PlugcorefError(f"the network of {initial.name} cannot take other templates")
        if initial.state.config.ranker.is_plugins != bool(data.approach.make_network):
            raise PlugcorefError(f"{initial.name} and the approach differ in make_network")


def _ranker_config(
    data: TrainingData, settings: NeuralSettings, encoder: Encoder, joint_anaphoricity: bool
) -> RankerConfig:
    inputs, probes = (
        NetworkInputs(data.features),
        settings.probes and min(settings.probes, head_count(encoder)),
    )
    if settings.probes and not probes:
        data.warn_unused(["probes"], "the encoder's attention heads cannot be read")
    return RankerConfig(
        labels=len(linking_labels(data.approach)),
        outcomes=inputs.outcomes,
        reads_listed_features=bool(inputs.arc_atoms),
        is_plugins=bool(data.approach.make_network),
        joint_anaphoricity=joint_anaphoricity,
        entity_vectors=bool(data.approach.build_entities),
        entity_types=common_types(data),
        probes=probes,
        probe_width=probes and encoder.config.hidden_size // encoder.config.num_attention_heads,
        **{name: getattr(settings, name) for name in RANKER_SIZES},
    )
