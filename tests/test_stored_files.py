"""Models of every released format version open, and give the scores that they gave then."""

import json

import pytest
from helpers import ENCODER, FIXTURES, TINY_LM

import plugcoref
from plugcoref import anaphoricity

MODELS = sorted(FIXTURES.glob("v*/*.npz"))


def behaviour(path):
    """What a model makes of the document that is stored beside it, as flat numbers."""
    document = next(plugcoref.read(path.with_name("document.conllu"))).document
    if path.stem.startswith("anaphoricity"):
        return [probability for _, probability in anaphoricity.load(path).predict(document)]
    encoder = {"neural": ENCODER, "llm": TINY_LM}.get(path.stem)
    model = plugcoref.load(path, encoder=encoder)
    [(_, annotation)] = model.predict_all([document], k_best=path.stem != "llm", singletons=True)
    if path.stem == "llm":  # random weights have near ties, which rounding would decide
        return [float(weight.sum()) for weight in model._resolver._generator._model.parameters()]
    spans = [node for e in annotation.entities for m in e.mentions for node in (m.first, m.last)]
    return spans + [link.score for link in annotation.candidates]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_behaves_as_it_did(path):
    if path.stem in ("neural", "llm", "anaphoricity-lstm"):
        pytest.importorskip("peft" if path.stem == "llm" else "torch")
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    assert behaviour(path) == pytest.approx(expected, abs=0.02)
