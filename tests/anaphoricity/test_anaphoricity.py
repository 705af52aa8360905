import json

import pytest
from helpers import DEV, ENCODER, TRAIN, annotated, f1, predictions

import plugcoref
from plugcoref import anaphoricity
from plugcoref.anaphoricity import filtering as marking
from plugcoref.anaphoricity.surface import SURFACE, surface_features
from plugcoref.anaphoricity.targets import labelled
from plugcoref.syntax.conventions import DEFAULT_CONVENTIONS

pytest.importorskip("sklearn")
GOLD = annotated(["the red car hit a car and its door"], [[(0, 2), (7, 7)], [(4, 5)], [(7, 8)]])


@pytest.mark.parametrize(
    ("target", "expected"), [("discourse-old", "0001"), ("coreferent", "1001")]
)
def test_targets(target, expected):
    assert list(labelled(GOLD, target, "gold", DEFAULT_CONVENTIONS).labels) == [
        flag == "1" for flag in expected
    ]


def test_surface_features():
    rows = surface_features(labelled(GOLD, "coreferent", "gold", DEFAULT_CONVENTIONS).graph)
    assert [{name for name, on in zip(SURFACE, row, strict=True) if on} for row in rows] == [
        {"definite", "head match", "contains"},
        {"indefinite", "head match", "earlier head match", "contained", "contained in earlier"},
        {"indefinite"},
        {"pronoun", "embedded"},
    ]


@pytest.mark.parametrize(
    "flags",
    [
        ["svm"],
        ["lstm", "-encoder", ENCODER, "-n_iter", 25, "-dev", TRAIN],
        ["joint", "-encoder", ENCODER, "-n_iter", 12],
        ["joint", "-encoder", ENCODER, "-n_iter", 12, "-target", "coreferent"],
    ],
    ids=["svm", "lstm", "joint", "joint-coreferent"],
)
def test_a_detector_trains_predicts_and_evaluates(cli, flags):
    if flags != ["svm"]:
        pytest.importorskip("torch")
    cli("anaphoricity", "train", "-in", TRAIN, "-out", "model", "-detector", *flags)
    result = json.loads(cli("anaphoricity", "evaluate", "-model", "model", "-in", DEV, "-json"))
    assert result["anaphoric"]["f1"] > 70
    assert result["non_anaphoric"]["f1"] > 25
    lines = cli("anaphoricity", "predict", "-model", "model", "-in", DEV).splitlines()
    mentions = [mention for line in lines for mention in json.loads(line)["mentions"]]
    assert (
        len(mentions) == result["count"] == sum(own["count"] for own in result["by_type"].values())
    )
    assert "head match or pronoun" in cli("anaphoricity", "evaluate", "-model", "model", "-in", DEV)


def test_glove_vectors_with_and_without_the_target_domain(tmp_path):
    pytest.importorskip("torch")
    (path := tmp_path / "glove.txt").write_text(
        "3 2\r\nShe 1 0.5\r\ncomet 0 1\r\n. . . 2 2\r\nthe 1 1\r\n"
    )
    options = {"vectors": path, "n_iter": 1, "surface": False}
    assert anaphoricity.train("lstm", TRAIN, **options).config["words"] == ["she", "the"]
    assert "comet" in anaphoricity.train("lstm", TRAIN, vocabulary=[DEV], **options).config["words"]
    path.write_text("she 1 0.5\nthe 1 x\n")
    with pytest.raises(plugcoref.PlugcorefError, match="line 2"):
        anaphoricity.train("lstm", TRAIN, **options)


@pytest.fixture(scope="module")
def svm(tmp_path_factory):
    anaphoricity.train("svm", TRAIN).save(path := tmp_path_factory.mktemp("svm") / "svm.npz")
    return path


def test_the_resolver_trains_on_scores_of_detectors_that_never_saw_the_document(svm, monkeypatch):
    retrained, mark, marked = marking._retrained, marking.DetectorFilter.mark, []

    def noting(detector, documents):
        own = retrained(detector, documents)
        own.seen = {document.id for document, _ in documents}
        return own

    def checking(marker, table):
        marked.append(table.document.id not in marker._detector.seen)
        return mark(marker, table)

    monkeypatch.setattr(marking, "_retrained", noting)
    monkeypatch.setattr(marking.DetectorFilter, "mark", checking)
    plugcoref.train(anaphoricity=svm)
    assert marked == [True] * 12


@pytest.mark.parametrize("approach", ["ranking", "pair", "entity"])
def test_the_score_is_a_feature_of_a_self_contained_model(svm, approach, dev_set, tmp_path):
    plugcoref.train(approach, anaphoricity=svm).save(tmp_path / "model")
    model = plugcoref.load(tmp_path / "model")
    explanation = model.explain(dev_set[0].document)
    weights = explanation.features(explanation.candidates(explanation.mentions[4]))
    assert any("anaphoricity=" in name for own in weights for name in own)
    assert f1(model, dev_set) > 70


def test_pruned_mentions_get_no_antecedent(svm, dev_set):
    for document, annotation in predictions(plugcoref.train(anaphoricity=svm, prune=0.7), dev_set):
        probabilities = dict(anaphoricity.load(svm).predict(document))
        assert min(probabilities[link.anaphor] for link in annotation.links) >= 0.7


def test_the_two_kinds_of_model_are_not_confused(svm, model_path):
    with pytest.raises(plugcoref.PlugcorefError, match="not a model that resolves"):
        plugcoref.load(svm)
    with pytest.raises(plugcoref.PlugcorefError, match="not an anaphoricity detector"):
        anaphoricity.load(model_path)
