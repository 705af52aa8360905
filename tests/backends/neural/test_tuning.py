"""Fine-tuning the encoder, whole or through adapters, and how it is given the text."""

import numpy as np
import pytest
from helpers import ENCODER, NEURAL

import plugcoref

torch = pytest.importorskip("torch")

from plugcoref.backends.neural.encoder.torch_encoder import Encoder  # noqa: E402
from plugcoref.backends.neural.encoder.tuning import rate_share, trainable  # noqa: E402
from plugcoref.backends.neural.network.torch_network import TorchNetwork  # noqa: E402


def network_of(model):
    return model._parts.pipeline.scorer.network


@pytest.fixture
def tuned(train_set, tmp_path):
    def reopened(**options):
        model = plugcoref.train("ranking", train_set[:3], **NEURAL | options, n_iter=2)
        model.save(tmp_path / "m")
        return network_of(plugcoref.load(tmp_path / "m"))

    return reopened


@pytest.mark.parametrize(("depth", "spacing"), [(1, "text"), ("all", "words")])
def test_fine_tuning_changes_and_stores_the_encoder(depth, spacing, tuned):
    weights = tuned(finetune=depth, spacing=spacing).encoder.model.state_dict()
    first = Encoder(str(ENCODER)).model.state_dict()
    changed = {name for name, weight in first.items() if not torch.equal(weight, weights[name])}
    assert any("layer.2." in name for name in changed)
    assert any("layer.1." in name for name in changed) == (depth == "all")


def test_adapters_change_the_vectors_and_are_all_that_is_stored(tuned, dev_set):
    network = tuned(finetune=2, lora_rank=2, spacing="text", learning_rate=0.1)
    document = dev_set[0].document
    assert {name.split("/")[2] for name in network.module.tuned.state_dict()} == {"1", "2"}
    assert all("/adapter/" in name for name in network.module.tuned.state_dict())
    frozen = Encoder(str(ENCODER)).of_text(document, quantised=False, store=False)
    with torch.no_grad():
        first, _, last = np.split(network.vectors(document, store=False).numpy() - frozen, 3, 1)
    assert np.abs(first).max() < 0.005 < np.abs(last).max()


def test_the_encoders_dropout_is_on_in_training_alone(tuned, dev_set):
    network = TorchNetwork(tuned(finetune=1).config)
    for training in (True, False):
        network.module.train(training)
        a, b = (network.vectors(dev_set[0].document, store=False) for _ in range(2))
        assert torch.equal(a, b) != training


@pytest.mark.parametrize("options", [{"finetune": 1}, {"finetune": 2, "lora_rank": 2}])
def test_a_tuned_encoder_can_be_left_as_it_is_and_tuned_again(options, train_set):
    def changed(before, after):
        old, new = (model._parts.file().arrays for model in (before, after))
        return {"tuned." in name for name in old if not np.array_equal(old[name], new[name])}

    data = {"documents": train_set[:2], "n_iter": 1}
    first = plugcoref.train(**data, **NEURAL, **options)
    second = plugcoref.train(**data, init=first, finetune=0)
    assert (
        changed(first, second) == changed(second, plugcoref.train(**data, init=second)) == {False}
    )
    assert True in changed(second, plugcoref.train(**data, init=second, **options))
    with pytest.raises(plugcoref.PlugcorefError, match=r"finetune is \d in"):
        plugcoref.train(**data, init=second, finetune=3)


def test_lower_layers_learn_more_slowly():
    weights = trainable(Encoder(str(ENCODER)), None, None, 0.1)
    rates = [
        {rate_share(above, adapts=False) for name, (_, above) in weights.items() if part in name}
        for part in ("embeddings.", "layer.0.", "layer.1.", "layer.2.")
    ]
    [a], [b], [c], [d] = rates
    assert a < b < c < d < 1


def test_adapters_need_layers_to_tune():
    with pytest.raises(plugcoref.PlugcorefError, match="lora_rank goes with finetune"):
        plugcoref.train(**NEURAL, lora_rank=4)


@pytest.mark.parametrize("options", [{"finetune": "all"}, {"finetune": 2, "lora_rank": 2}])
def test_the_8_bit_graph_has_what_was_tuned(options, tuned, dev_set, tmp_path):
    quantised = tuned(quantize="int8", learning_rate=0.3, **options)
    exact = network_of(plugcoref.load(tmp_path / "m", quantize="none"))
    document = dev_set[0].document
    batches = quantised._encoder.batches([document], quantised._transformer)
    found = np.concatenate([block.vectors for blocks in batches for block in blocks])
    with torch.no_grad():
        wanted = exact.vectors(document, store=False).numpy()
    frozen = Encoder(str(ENCODER)).of_text(document, quantised=False, store=False)
    assert np.abs(found - wanted).mean() < np.abs(frozen - wanted).mean() / 2


@pytest.mark.filterwarnings("ignore:bf16 can be")
def test_adapters_train_in_bf16_and_leave_the_frozen_weights_exact(train_set):
    options = {"finetune": 2, "lora_rank": 2, "precision": "bf16", "device": "cpu", "n_iter": 1}
    model = plugcoref.train("ranking", train_set[:3], dev=train_set[3:4], **NEURAL, **options)
    weights = network_of(model).encoder.model.state_dict()
    for name, weight in Encoder(str(ENCODER)).model.state_dict().items():
        assert torch.equal(weight, weights[name]) and weight.dtype == weights[name].dtype
    assert weights["encoder.layer.2.output.dense.adapter.1.weight"].any()


def test_a_tuned_model_predicts_in_memory_as_it_does_from_its_file(train_set, dev_set, tmp_path):
    options = NEURAL | {"finetune": 2, "lora_rank": 2, "quantize": "int8", "learning_rate": 0.3}
    vectors = []
    for seed in (1, 2):  # which must not share the cache of vectors
        model = plugcoref.train(
            None, train_set[:3], dev=dev_set[:1], **options, n_iter=1, random_seed=seed
        )
        vectors.append(network_of(model).vectors(dev_set[0].document, store=True).numpy())
    model.save(tmp_path / "m")
    stored = network_of(plugcoref.load(tmp_path / "m"))
    batches = stored._encoder.batches([dev_set[0].document], stored._transformer)
    found = np.concatenate([block.vectors for blocks in batches for block in blocks])
    assert (vectors[1] == found.astype(np.float16)).all() and (vectors[0] != vectors[1]).any()
