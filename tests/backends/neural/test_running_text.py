"""The network that reads running text: its 8-bit encoder, and its prediction without torch."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from behaviour import decisions
from helpers import DEV, ENCODER, TRAIN, chains

import plugcoref
from plugcoref import Document
from plugcoref.corpus.annotation import predicted_layers
from plugcoref.syntax.spelling import running_text

pytest.importorskip("torch")
pytest.importorskip("onnxruntime")
from plugcoref.backends.neural.encoder.running_text import TextEncoder
from plugcoref.backends.neural.encoder.torch_encoder import Encoder

RECIPE = {"backend": "neural", "encoder": str(ENCODER), "width": 64, "language": "en"}
RECIPE |= {"spacing": "text", "quantize": "int8", "syntax": "predict", "coordinations": "all"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    model = plugcoref.train("people", TRAIN, dev=DEV, n_iter=25, patience=25, **RECIPE)
    model.save(path := tmp_path_factory.mktemp("models") / "people.npz")
    return path


def bare(gold):
    document = gold.document
    return Document.from_sentences(
        (document.words[s.start : s.stop] for s in document.sentences), document.id
    )


def test_it_learns_from_words_alone(trained, train_set):
    response = plugcoref.load(trained).predict_all(map(bare, train_set))
    assert plugcoref.score(train_set, response).conll > 70


def test_numpy_and_torch_give_one_result(trained, dev_set, monkeypatch):
    """On every score. Torch is given the vectors unrounded, as NumPy has them."""
    import torch

    from plugcoref.backends.neural.network.torch_network import TorchNetwork

    arrays = plugcoref.load(trained)
    monkeypatch.setattr(
        "plugcoref.backends.neural.network.numpy_network.NumpyNetwork",
        lambda config, arrays: TorchNetwork.loaded(plugcoref.State(config, arrays), "cpu"),
    )
    tensors = plugcoref.load(trained)
    network = tensors._parts.pipeline.scorer.network
    assert type(arrays._parts.pipeline.scorer.network) is not type(network)

    def unrounded(document, store):
        blocks = chain(*network.encoder._text.batches([document], network.encoder._int8))
        return torch.from_numpy(np.vstack([block.vectors for block in blocks]))

    network.vectors = unrounded
    long = Document.from_sentences(
        gold.document.words[s.start : s.stop]
        for gold in dev_set * 3
        for s in gold.document.sentences
    )
    for document in (bare(dev_set[0]), replace(long, id="several windows")):
        results = (model.predict(document, k_best=99).annotation for model in (arrays, tensors))
        ours, theirs = ({link[:2]: link.score for link in each.candidates} for each in results)
        assert len(ours) > 100
        assert ours == pytest.approx(theirs, abs=0.005)


def test_the_8_bit_encoder_stays_close_to_the_plain_one(dev_set):
    encoder, document = Encoder(str(ENCODER), [1, 2]), dev_set[0].document
    plain, quantised = (
        encoder.of_text(document, quantised=flag, store=False).astype(float)
        for flag in (False, True)
    )
    assert 0 < np.abs(plain - quantised).mean() < 0.02 * plain.std()


def test_accents_are_read_alike_however_they_are_encoded():
    composed, decomposed = (Document.from_sentences([[name]]) for name in ("Zo\xeb", "Zoe\u0308"))
    assert running_text(decomposed) == running_text(composed)


def test_each_word_is_in_one_block():
    documents = [Document.from_sentences([["a", "", "b" * 99, "\0"] * n]) for n in (1, 300, 0, 1)]
    encoder, seen = TextEncoder(str(ENCODER)), [[] for _ in documents]
    batches = encoder.batches(documents, lambda ids: np.ones((*ids.shape, 1)))
    for number, words, vectors in chain(*batches):
        seen[number] += range(words.start, words.stop)
        assert vectors == pytest.approx(1)
    assert seen == [list(range(len(document))) for document in documents]


def test_a_books_probes_wait_on_disk_and_give_the_same_scores(trained, dev_set, monkeypatch):
    model, document = plugcoref.load(trained), dev_set[0].document
    assert model.config["backend"]["config"]["ranker"]["probes"]
    in_memory = decisions(model, document)
    monkeypatch.setattr("plugcoref.backends.neural.network.spooled._IN_MEMORY", 1)
    assert decisions(model, document) == in_memory


def test_a_batch_gives_what_single_calls_give(trained, dev_set):
    model, documents = plugcoref.load(trained), [*map(bare, dev_set), Document.from_sentences([])]
    batched = list(model.predict_all(documents * 2))
    alone = list(map(model.predict, documents * 2))
    assert list(map(chains, batched)) == list(map(chains, alone))
    for one, other in zip(batched, alone, strict=True):
        assert predicted_layers(one.annotation) == predicted_layers(other.annotation)
        scores = ([link.score for link in own.annotation.links] for own in (one, other))
        assert next(scores) == pytest.approx(next(scores), abs=1e-4)


def test_a_cached_model_predicts_without_torch_or_the_network(bundled_fast):
    script = """
import socket, sys
sys.modules["torch"] = sys.modules["transformers"] = None
socket.socket.connect = socket.getaddrinfo = lambda *_, **__: sys.exit("it used the network")
import plugcoref
print(plugcoref.load("english-fast").predict("Ida lost her hat.").resolved_text())
"""
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ
    )
    assert (run.stdout, run.stderr) == ("Ida lost Ida's hat.\n", "")
