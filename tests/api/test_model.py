"""What `Model` takes and refuses, whatever its backend."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from helpers import EXAMPLES, chains

import plugcoref
from plugcoref import PlugcorefError
from plugcoref.approaches import tree


@pytest.fixture(scope="module")
def lemma():
    return plugcoref.train("lemma")


@pytest.mark.parametrize(
    "texts", [["text one", "text two"], ["Hi.", "No.", "She saw it, and ran off."]]
)
def test_several_texts_are_not_taken_for_words(lemma, texts):
    with pytest.raises(PlugcorefError, match="predict_all"):
        lemma.predict(texts)
    assert lemma.predict([texts], mentions=[]).document.words == tuple(texts)
    assert len(lemma.predict(["New York", "is", "big"], mentions=[]).document) == 3


def test_one_text_is_not_taken_for_several(lemma, dev_set):
    for one in ("a string", b"bytes", {"id": "a text"}, dev_set[0], dev_set[0].document):
        with pytest.raises(PlugcorefError, match="a list of texts"):
            lemma.predict_all(one)
    with pytest.raises(PlugcorefError, match="a list of names"):
        lemma.predict(["a", "b"], speakers="Bo")
    with pytest.raises(PlugcorefError, match="more documents than lists of speakers"):
        list(lemma.predict_all([["a"], ["b"]], speakers=[["Bo"]], mentions=[[], []]))


def predictions(model, documents):
    return [chains(model.predict(gold.document)) for gold in documents]


def test_a_trained_model_pickles(backend, dev_set):
    model = plugcoref.train(tree, **backend)
    twin = pickle.loads(pickle.dumps(model))
    assert twin is not model
    assert predictions(twin, dev_set) == predictions(model, dev_set)


def test_a_loaded_model_pickles_with_its_plugins(tmp_path, dev_set):
    features = str(EXAMPLES / "pair_features.py")
    plugcoref.train(features=features).save(tmp_path / "a.npz")
    model = plugcoref.load(tmp_path / "a.npz", features=features, clusterer="closest_first")
    (tmp_path / "a.npz").unlink()
    assert predictions(pickle.loads(pickle.dumps(model)), dev_set) == predictions(model, dev_set)


def test_a_bundled_model_works_in_a_pool(bundled_fast):
    texts = ["Ida lost her hat.", '"I am late," said Tom.']
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        first, second = pool.map(bundled_fast.predict, texts)
    assert first.resolved_text() == "Ida lost Ida's hat."
    assert first.annotation.links[0].probability > 0.5
    assert second.annotation.quotations[0].speaker.name == "Tom"


def test_a_file_comes_before_a_bundled_name(lemma, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lemma.save("english")
    assert plugcoref.load("english").config["backend"]["name"] == "rules"
