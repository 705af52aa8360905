"""Going on from a trained model, and what a training keeps of its epochs."""

import json
from pathlib import Path

import pytest
from helpers import (
    DEV,
    ENCODER,
    FIXTURES,
    NEURAL,
    TRAIN,
    annotated,
    chains,
    contrary,
    contrary_f1,
    f1,
    plugin_file,
    predictions,
    ranking,
)

import plugcoref
from plugcoref import Annotated, Annotation, PlugcorefError, PlugcorefWarning

OTHER = [
    annotated(["a dog saw cats and it ran"], [[(0, 1), (5, 5)], [(3, 3)]], f"o{at}")
    for at in range(2)
]


def test_the_perceptron_keeps_what_it_knew_and_learns_more(tmp_path):
    options = {"features": ["ana.head ante.head", "new ana.head"], "mentions": "gold"}
    plugcoref.train("closest", contrary(40, 1), **options).save(tmp_path / "first.npz")
    adapted = plugcoref.train(documents=OTHER, init=tmp_path / "first.npz")
    assert contrary_f1(adapted) > 95 > contrary_f1(plugcoref.train("closest", OTHER, **options))
    given = {"mentions": [gold.annotation.mentions for gold in OTHER]}
    assert (
        f1(adapted, OTHER, **given)
        == 100
        > f1(plugcoref.load(tmp_path / "first.npz"), OTHER, **given)
    )
    assert adapted.config["pipeline"]["search"]["plugins"] == {"approach": "closest"}
    assert "going on from first.npz (40 documents" in plugcoref.inspect(adapted).facts["trained on"]
    assert any("ante.head=woman" in name for name, _ in plugcoref.inspect(adapted).features)


def test_numbers_keep_their_knots_and_a_models_own_plugins_come_along(train_set):
    approach = ranking(arc_features=lambda arcs: {"near": 1 / (arcs.anaphors - arcs.antecedents)})
    first = plugcoref.train(approach, train_set)
    second = plugcoref.train(documents=OTHER, init=first, mentions="gold")
    assert (
        second.config["pipeline"]["features"]["knots"]
        == first.config["pipeline"]["features"]["knots"]
        != {}
    )


def test_entity_weights_go_on_too(train_set):
    first = plugcoref.train("entity", train_set)
    second = plugcoref.train(documents=train_set[:1], init=first, n_iter=1)
    before, after = (len(m._parts.file().arrays["entities/weights"]) for m in (first, second))
    assert after >= 0.9 * before


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("name", ["ranking", "entity", "neural"])
def test_a_model_of_version_1_can_be_adapted(name, tmp_path, dev_set):
    options = {"encoder": ENCODER, "learning_rate": 0} if name == "neural" else {}
    if options:
        pytest.importorskip("torch")
    path = FIXTURES / "v1" / f"{name}.npz"
    plugcoref.train(init=path, n_iter=1, **options).save(tmp_path / "m.npz")
    options.pop("learning_rate", None)
    before, after = (f1(plugcoref.load(p, **options), dev_set) for p in (path, tmp_path / "m.npz"))
    assert after == pytest.approx(before) if options else after > before


def test_a_network_starts_as_it_was_with_room_for_new_tags_and_schemes(dev_set):
    pytest.importorskip("torch")
    corpora = {"a": contrary(12, 1), "b": contrary(12, 2)}
    first = plugcoref.train("ranking", corpora, n_iter=4, scheme="b", **NEURAL)
    same = plugcoref.train(
        documents={"x": TRAIN, "a": OTHER}, init=first, learning_rate=0, n_iter=1
    )
    networks = [each.config["backend"]["config"] for each in (first, same)]
    assert len(networks[1]["detector"]["tags"]) > len(networks[0]["detector"]["tags"])
    assert networks[1]["schemes"] == ["a", "b", "x"]
    key = contrary(6, 9)
    expected = [chains(result) for result in predictions(first, key, singletons=True)]
    assert any(expected)
    for scheme in ("b", "x"):
        assert list(map(chains, predictions(same, key, scheme=scheme, singletons=True))) == expected
    adapted = plugcoref.train(documents=TRAIN, init=first, n_iter=6, learning_rate=0.01)
    assert (
        adapted.config["backend"]["settings"]["scheme"] == "b"
        and f1(adapted, dev_set) > f1(first, dev_set) + 5
    )
    for options, message in (
        ({"width": 16}, "width is 32"),
        ({"without": "gender"}, "other templates"),
        ({"backend": "perceptron"}, "of the neural backend"),
    ):
        with pytest.raises(PlugcorefError, match=message):
            plugcoref.train(init=first, **options)


def reversed_links(gold):
    """Each pronoun of a `contrary` document goes to the other noun."""
    mentions, clusters = gold.annotation.mentions, []
    linked = {entity.mentions[0] for entity in gold.annotation.entities if entity.mentions[1:]}
    for at in range(0, len(mentions), 3):
        *nouns, pronoun = sorted(mentions, key=lambda mention: mention.first)[at : at + 3]
        clusters += [[noun] if noun in linked else [noun, pronoun] for noun in nouns]
    return Annotated(gold.document, Annotation.from_clusters(clusters))


@pytest.mark.parametrize("kind", ["perceptron", "neural"])
def test_adapting_keeps_the_start_where_it_would_lose_on_dev(kind):
    options = {"features": ["ana.head ante.head", "new ana.head"]}
    if kind == "neural":
        pytest.importorskip("torch")
        options = NEURAL | {"n_iter": 4}
    key = contrary(6, 9)
    first = plugcoref.train("ranking", contrary(12, 1), mentions="gold", **options)
    misleading = {"documents": list(map(reversed_links, contrary(24, 2))), "init": first}
    misleading |= {"n_iter": 3}
    misleading |= {"learning_rate": 0.02} if kind == "neural" else {}
    with pytest.warns(PlugcorefWarning, match="keeps its weights"):
        guarded = plugcoref.train(**misleading, dev=key)
    given = {"mentions": [gold.annotation.mentions for gold in key]}
    before, harmed = (f1(model, key, **given) for model in (first, plugcoref.train(**misleading)))
    assert f1(guarded, key, **given) >= before > harmed + 10
    assert plugcoref.inspect(guarded).facts["kept epoch"] == "0"


def test_a_perceptrons_learned_detector_goes_on_too(tmp_path):
    pytest.importorskip("torch")
    options = {"mentions": "learned", "encoder": ENCODER, "width": 16, "learning_rate": 0.01}
    first = plugcoref.train("ranking", contrary(4, 1), **options)
    second = plugcoref.train(documents=OTHER, init=first, learning_rate=0)
    [document] = [gold.document for gold in contrary(1, 5)]
    assert second.explain(document).mentions == first.explain(document).mentions != []
    assert len(second.history) == 7


def test_a_bundled_model_can_be_adapted(bundled_fast, cli):
    pytest.importorskip("torch")
    cli("train", "-init", "english-fast", "-in", DEV, "-n_iter", 1)
    result = plugcoref.load("model.npz").predict('Nora met Tom. "I am late," she said.')
    assert {(0, 4), (15, 16), (27, 30)} in map(set, result.char_clusters)
    assert plugcoref.load("model.npz").config["schemes"].keys() == {"gum", "litbank"}


def test_what_cannot_be_gone_on_from_is_refused(cli):
    cli("train", "-approach", plugin_file(""), "-n_iter", 1, "-out", "own.npz")
    cli("train", "-approach", "lemma", "-out", "rules.npz")
    for words, message in (
        (["own.npz"], "pass -approach again"),
        (["own.npz", "-approach", "pair"], "has the labels"),
        (["own.npz", "-approach", "mine.py", "-out", "own.npz"], "also an input"),
        (["rules.npz"], "cannot go on from a model"),
        ([FIXTURES / "v1" / "anaphoricity-svm.npz"], "a model that resolves"),
        (["nowhere.npz"], "cannot read the model"),
    ):
        assert message in cli("train", "-init", *words, status=2)


@pytest.mark.parametrize("kind", ["perceptron", "neural"])
def test_a_callback_sees_each_epoch_and_can_stop_the_training(kind, tmp_path, dev_set):
    if kind == "neural":
        pytest.importorskip("torch")
    options, seen = NEURAL | {"mentions": "syntax"} if kind == "neural" else {}, []

    def callback(epoch):
        seen.append(epoch)
        if epoch.number == 2:
            raise StopIteration

    model = plugcoref.train(dev=DEV, n_iter=5, callback=callback, **options)
    model.save(tmp_path / "m.npz")
    assert list(plugcoref.load(tmp_path / "m.npz").history) == seen
    assert [epoch.number for epoch in seen] == [1, 2]
    if kind == "neural":
        assert seen[1].loss < seen[0].loss
    else:
        assert seen[1].dev == f1(model, dev_set) == f1(plugcoref.train(n_iter=2), dev_set)


def test_a_callback_with_no_epochs_gets_a_warning():
    with pytest.warns(PlugcorefWarning, match="callback has no effect"):
        plugcoref.train("lemma", callback=print)


def test_the_curve_shows_the_history(cli):
    pytest.importorskip("matplotlib")
    cli("train", "-dev", DEV, "-n_iter", 3, "-curve", "curve.png")
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    history = json.loads(cli("inspect", "model.npz", "-json"))["origin"]["history"]
    axes = plugcoref.load("model.npz").history.plot("curve.svg").figure.axes
    drawn = [list(each.lines[0].get_ydata()) for each in axes]
    assert drawn == [[epoch[name] for epoch in history] for name in ("updates", "dev")]
    assert ".png, .pdf or .svg" in cli("train", "-curve", "curve.txt", status=2)
