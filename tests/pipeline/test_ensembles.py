"""Several models that predict together."""

import pickle

import pytest
from helpers import DEV, NEURAL, TRAIN, chains, f1, predictions

import plugcoref
from plugcoref import PlugcorefError


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("members")
    for seed, scaling in ((1, 30), (2, 60)):
        plugcoref.train(random_seed=seed, cost_scaling=scaling).save(folder / f"{seed}.npz")
    return sorted(folder.iterdir())


def scores(model, document, **options):
    candidates = model.predict(document, k_best=1000, **options).annotation.candidates
    return {link[:2]: link.score for link in candidates}


def test_an_arcs_score_is_the_mean_on_the_first_models_scale(files, dev_set):
    document = dev_set[0].document
    a, b, both = (scores(plugcoref.load(paths), document) for paths in (*files, files))
    assert a != b
    assert both == pytest.approx({arc: (a[arc] + b[arc] / 2) / 2 for arc in a})


def test_an_ensemble_is_saved_pickled_and_joined_whole(files, dev_set, tmp_path):
    model, document = plugcoref.load(files), dev_set[0].document
    model.save(path := tmp_path / "both.npz")
    for twin in (plugcoref.load(path), pickle.loads(pickle.dumps(model))):
        assert scores(twin, document) == scores(model, document)
    three = plugcoref.load([files[0], path])
    assert scores(three, document) == scores(plugcoref.load([files[0], *files]), document)
    assert plugcoref.inspect(three).facts["ensemble"].startswith("of 3 models")
    with pytest.raises(PlugcorefError, match="is an ensemble"):
        plugcoref.train(init=path)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_takes_several_models(files, dev_set, cli, jobs):
    cli("predict", "-model", *files, "-in", DEV, "-out", "out.conllu", "-jobs", jobs)
    both, first = (
        list(map(chains, predictions(plugcoref.load(paths), dev_set)))
        for paths in (files, files[0])
    )
    assert list(map(chains, plugcoref.read("out.conllu"))) == both != first


@pytest.mark.parametrize(
    ("options", "difference"),
    [({"approach": "pair"}, "plugins"), ({"mentions": "gold"}, "mentions")],
)
def test_models_that_differ_in_more_than_weights_are_refused(files, tmp_path, options, difference):
    plugcoref.train(n_iter=1, **options).save(other := tmp_path / "other.npz")
    with pytest.raises(PlugcorefError, match=rf"other.npz: .* differ in their {difference}"):
        plugcoref.load([files[0], other])


def test_models_that_build_entities_are_refused(tmp_path):
    plugcoref.train("entity", n_iter=1).save(path := tmp_path / "entity.npz")
    with pytest.raises(PlugcorefError, match="no entities"):
        plugcoref.load([path, path])


@pytest.mark.filterwarnings("ignore:the model was trained with")
@pytest.mark.parametrize("quantize", ["none", "int8"])
def test_networks_find_mentions_together_and_share_their_encoder(
    quantize, train_set, tmp_path, monkeypatch
):
    pytest.importorskip("torch")
    pytest.importorskip("onnxruntime")
    from plugcoref.backends.neural.encoder.running_text import TextEncoder

    options = NEURAL | {"spacing": "text", "quantize": quantize}
    plugcoref.train(None, TRAIN, **options, n_iter=6).save(good := tmp_path / "good")
    untrained = options | {"learning_rate": 0, "width": 16}
    plugcoref.train(None, train_set[:4], **untrained, n_iter=1).save(bad := tmp_path / "bad")
    document = plugcoref.Document.from_sentences([["Ada", "fed", "her", "cat", "."]] * 2)
    alone = scores(plugcoref.load(good), document)
    assert scores(plugcoref.load([good, good]), document) == pytest.approx(alone, abs=1e-4)
    both, calls, blocks = plugcoref.load([bad, good]), [], TextEncoder.batches
    assert f1(both, train_set[:4]) > f1(plugcoref.load(bad), train_set[:4]) + 20
    monkeypatch.setattr(TextEncoder, "batches", lambda *a, **k: calls.append(1) or blocks(*a, **k))
    both.predict(document)
    assert calls == [1]
