"""The encoder's attention heads as measures between mentions."""

import shutil
from types import SimpleNamespace

import pytest
from helpers import ENCODER, NEURAL, chains

import plugcoref

torch = pytest.importorskip("torch")

from plugcoref.backends.neural.encoder.torch_encoder import Encoder  # noqa: E402
from plugcoref.backends.neural.network import probes  # noqa: E402
from plugcoref.backends.neural.network.torch_ops import TorchOps  # noqa: E402
from plugcoref.backends.neural.training import probing  # noqa: E402


def chosen(count, encoder, mean, deviation, trials, monkeypatch):
    size, words = encoder.config.hidden_size, SimpleNamespace(mean=mean, deviation=deviation)
    module = probes.Probes(TorchOps(), count, size // encoder.config.num_attention_heads, size)
    monkeypatch.setattr(probing, "_trials", lambda *_: trials)
    probing.choose_probes(SimpleNamespace(probes=module, encoder=encoder, word_encoder=words), [])
    return module


def test_a_probe_attends_as_one_of_the_encoders_heads_does(monkeypatch):
    encoder, random = Encoder(str(ENCODER), layers=[3]), torch.Generator().manual_seed(0)
    size, count = encoder.width, probing.head_count(encoder)
    mean, deviation, vectors = (torch.rand(n, size, generator=random) for n in (1, 1, 8))
    module = chosen(count, encoder, 20 * mean[0], 20 * deviation[0], [], monkeypatch)
    attention, states = (
        encoder.model.encoder.layer[1].attention.self,
        20 * (mean + vectors * deviation),
    )
    width = module.weight.shape[2]
    logits = attention.query(states)[:, -width:] @ attention.key(states)[:, -width:].T / width**0.5
    probed = module(vectors)
    found = (
        torch.einsum("aph,bph->pab", *probed.unbind(2))
        - probes.attention_totals(module._ops, probed).T[..., None]
    )
    assert sum(torch.allclose(each, logits.log_softmax(1), atol=0.01) for each in found) == 1


def test_the_head_that_finds_antecedents_is_chosen(monkeypatch):
    encoder, random = Encoder(str(ENCODER), layers=[1, 3]), torch.Generator().manual_seed(0)
    size = encoder.config.hidden_size
    width = size // encoder.config.num_attention_heads
    entities = torch.arange(60) % 20
    vectors = torch.randn(60, 2 * size, generator=random)
    vectors[:, -width:] = vectors[entities, -width:]  # only these columns tell the entity
    reading = torch.eye(size).view(-1, 1, width, size).expand(-1, 2, -1, -1)  # a slice each
    bias = torch.zeros(len(reading), width)
    monkeypatch.setattr(probing, "_heads", lambda _: [(1, reading, bias), (3, reading, bias)])
    trials = [probing.Trial(vectors, entities, torch.arange(60))]
    module = chosen(1, encoder, torch.zeros(2 * size), torch.ones(2 * size), trials, monkeypatch)
    assert module.sources.tolist() == [1]
    assert torch.equal(module.weight[0], reading[-1])


def test_a_stored_model_keeps_its_probes_and_they_count(train_set, dev_set, tmp_path):
    model = plugcoref.train("ranking", train_set[:3], **NEURAL, n_iter=2, probes=2)
    model.save(tmp_path / "m")
    again, document = plugcoref.load(tmp_path / "m"), dev_set[0].document

    def scores(model):
        result = model.predict(document, mentions=dev_set[0].annotation.mentions, k_best=3)
        return [link.score for link in result.annotation.candidates]

    assert chains(again.predict(document)) == chains(model.predict(document))
    before = scores(again)
    again._parts.pipeline.scorer.network.probes.weight.zero_()
    assert scores(again) != before


def test_an_encoder_whose_heads_cannot_be_read_trains_without(train_set, tmp_path):
    folder = shutil.copytree(ENCODER, tmp_path / "encoder")
    torch.save(Encoder(str(folder)).model.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    options = NEURAL | {"encoder": str(folder), "n_iter": 1, "probes": 4}
    with pytest.warns(plugcoref.PlugcorefWarning, match="attention heads cannot be read"):
        model = plugcoref.train("ranking", train_set[:1], **options)
    assert model.config["backend"]["config"]["ranker"]["probes"] == 0
