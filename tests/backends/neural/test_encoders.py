"""What is assumed of torch, of tokenizers and of the Hub's cache."""

import shutil

import numpy as np
import pytest
from helpers import ENCODER, NEURAL, contrary

import plugcoref
from plugcoref import Document
from plugcoref.api.model import as_bytes, from_bytes

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import huggingface_hub  # noqa: E402
import tokenizers  # noqa: E402
from safetensors.torch import load_file, save_file  # noqa: E402

from plugcoref.backends.neural.encoder.running_text import TextEncoder  # noqa: E402
from plugcoref.backends.neural.encoder.torch_encoder import Encoder  # noqa: E402
from plugcoref.backends.neural.network.tensors import has_bf16  # noqa: E402
from plugcoref.backends.neural.training import (  # noqa: E402
    loop,
    losses,
)


def train(approach="ranking", **options):
    return plugcoref.train(approach, contrary(2, 0), **NEURAL | {"n_iter": 1} | options)


def test_a_model_keeps_to_its_encoders_revision(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    (repository := tmp_path / "models--made--up" / "refs").mkdir(parents=True)

    def publish(commit, factor):
        folder = shutil.copytree(ENCODER, repository.parent / "snapshots" / commit)
        weights = {n: factor * w for n, w in load_file(folder / "model.safetensors").items()}
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        (repository / "main").write_text(commit)
        return Encoder("made/up").frozen(["a", "man"], store=True)

    def scores():
        result = plugcoref.load(tmp_path / "m").predict(
            "the man met him".split(), mentions=[(0, 1), (3, 3)], k_best=2
        )
        return [link.score for link in result.annotation.candidates]

    first = publish("a" * 40, 1)
    (model := train(encoder="made/up")).save(tmp_path / "m")
    before = scores()
    assert model.config["backend"]["config"]["encoder"]["revision"] == "a" * 40
    assert not np.allclose(publish("b" * 40, -2), first)
    assert scores() == before


def test_a_missing_vocabulary_is_not_taken_for_an_empty_one(tmp_path):
    for file in ("config.json", "model.safetensors"):
        shutil.copy(ENCODER / file, tmp_path)
    with pytest.raises(plugcoref.PlugcorefError, match="vocabulary is missing"):
        Encoder(str(tmp_path)).subwords(["man"])


@pytest.mark.parametrize("fetched", [[], ["tokenizer.json"], ["tokenizer_config.json"]])
def test_a_tokenizer_that_is_partly_cached_is_fetched(fetched, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    (folder := tmp_path / "models--made--up" / "snapshots" / ("a" * 40)).mkdir(parents=True)
    for file in ("config.json", *fetched):
        shutil.copy(ENCODER / file, folder)
    load, downloads = transformers.AutoTokenizer.from_pretrained, []

    def from_pretrained(name, local_files_only=False, **options):
        if not local_files_only:
            downloads.append(shutil.copytree(ENCODER, folder, dirs_exist_ok=True))
        return load(name, local_files_only=True, **options)

    expected = Encoder(str(ENCODER)).subwords(["man"])
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", from_pretrained)
    for _ in range(2):
        assert Encoder("made/up", revision="a" * 40).subwords(["man"]) == expected
    assert len(downloads) == 1


@pytest.mark.parametrize("name", ["english", "english-fast"])
def test_the_bundled_models_name_a_revision(name):
    assert len(plugcoref.load(name).config["backend"]["config"]["encoder"]["revision"]) == 40


def test_a_slow_tokenizer_gives_the_same_subwords():
    encoder, words = Encoder(str(ENCODER)), ["The", "clockmaker", "."]
    expected, fast = encoder.subwords(words), encoder.tokenizer

    class Slow:
        def __getattr__(self, name):
            return getattr(object if name == "backend_tokenizer" else fast, name)

        def __call__(self, *arguments, **options):
            return fast(*arguments, **options)

    encoder.tokenizer = Slow()
    assert encoder.subwords(words) == expected
    encoder.tokenizer = transformers.ByT5Tokenizer()
    assert encoder.subwords(["ab"])[1] == [0, 0, 0]


def test_a_special_token_in_the_text_stays_text_in_a_sentencepiece_vocabulary(tmp_path):
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces = [(piece, 0.0) for piece in special] + [(c, -5.0) for c in "▁a<(/s>"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 3))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    shutil.copy(ENCODER / "config.json", tmp_path)
    encoder = Encoder(str(ENCODER))
    encoder.tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>", unk_token="<unk>"
    )
    assert min(encoder.subwords(["a", "</s>", "a<s>"])[0]) > 3
    seen = []

    def transformer(ids):
        seen.append(ids)
        return np.zeros((*ids.shape, 1), np.float32)

    list(
        TextEncoder(str(tmp_path)).batches([Document.from_sentences([["a", "</s>"]])], transformer)
    )
    assert seen[0].min() > 3


def test_the_coarse_layer_learns_in_mixed_precision(monkeypatch):
    seen, coarse_loss = [], losses.coarse

    def watched(self, *arguments):
        loss = coarse_loss(self, *arguments)
        if loss.requires_grad:
            [slope] = torch.autograd.grad(loss, self._coarse.weight, retain_graph=True)
            seen.append((bool(slope.any()), torch.is_autocast_cache_enabled()))
        return loss

    monkeypatch.setattr(losses, "coarse", watched)
    train(precision="bf16", mentions="gold")
    assert set(seen) == {(True, False)}


def test_bf16_is_not_chosen_where_it_is_emulated(monkeypatch):
    def on_a_t4(including_emulation=True):
        return including_emulation

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", on_a_t4)
    assert not has_bf16(torch.device("cuda"))


@pytest.mark.parametrize(
    ("capability", "precision", "warned"),
    [("AVX2", "bf16", True), ("AVX2", "fp32", False), ("AVX512", "bf16", False)],
)
def test_bf16_on_a_processor_without_it_is_warned_of(
    monkeypatch, recwarn, capability, precision, warned
):
    monkeypatch.setattr(loop, "get_cpu_capability", lambda: capability)
    loop.make_accelerator("cpu", precision)
    assert any("slower than fp32" in str(warning.message) for warning in recwarn) == warned


@pytest.mark.parametrize(("approach", "loss"), [("ranking", "hinge"), ("entity", None)])
def test_float64_is_made_only_after_leaving_the_device(approach, loss, monkeypatch):
    """As MPS needs. Here every tensor is on the CPU, so the calls are what is checked."""
    double, moved = torch.Tensor.double, []
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: moved.append(tensor) or tensor)

    def checked(tensor):
        assert tensor is moved[-1]
        return double(tensor)

    monkeypatch.setattr(torch.Tensor, "double", checked)
    assert train(approach, loss=loss).predict(contrary(1, 1)[0].document).document.words


def test_pairs_of_weights_cannot_overflow_and_stay_close():
    pytest.importorskip("onnxruntime")
    from plugcoref.backends.neural.encoder.int8_graph import whole_weights
    from plugcoref.backends.neural.encoder.onnx_graph import MICROSOFT, Graph
    from plugcoref.backends.neural.encoder.onnx_session import session

    weight = np.random.default_rng(0).normal(1, 1, (32, 64)).astype(np.float32)
    whole, scales = whole_weights(weight, in_pairs=True)
    graph, one, inputs = Graph(), np.float32(1), np.full((9, 64), 255, np.float32)
    values = graph.add("QuantizeLinear", "input", one, np.uint8(0))
    result = graph.add("MatMulIntegerToFloat", values, whole, one, one, domain=MICROSOFT)
    assert (session(graph.finished(["input"], [result]))(inputs) == inputs @ whole).all()
    assert np.abs(whole * scales - weight.T).max() < 0.04


def test_an_8_bit_model_takes_a_gpu_unless_told_not_to_and_batches_on_it(monkeypatch):
    from plugcoref.backends.neural import loading

    model = train(quantize="int8", syntax="ignore")
    texts = [gold.document for gold in contrary(4, 1)]
    shapes, states = [], Encoder._states
    monkeypatch.setattr(Encoder, "_states", lambda *a: shapes.append(a[1].shape) or states(*a))
    # Any device but "cpu" takes the GPU's path.
    monkeypatch.setattr(loading, "default_gpu", lambda: "cpu:0")
    list(from_bytes(as_bytes(model), {"device": "cpu"}).predict_all(texts))
    assert not shapes
    on_gpu = from_bytes(as_bytes(model), {})
    together = [result.annotation.entities for result in on_gpu.predict_all(texts)]
    assert max(windows for windows, _ in shapes) > 1
    assert together == [on_gpu.predict(text).annotation.entities for text in texts]
