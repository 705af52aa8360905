"""Plugins' features: of pairs, of all arcs at once, numbers and vectors, on every backend."""

import random
from collections import Counter

import numpy as np
import pytest
from helpers import DEV, EXAMPLES, NEURAL, annotated, predictions, ranking

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning
from plugcoref.features.arc_memory import ArcMemory
from plugcoref.features.values import to_values

GROUPS, SIZE = 4, 10


def coded(count, seed):
    """One word again and again, whose entities only a code in the document's metadata tells."""
    source, documents = random.Random(seed), []
    for at in range(count):
        codes = [source.randrange(GROUPS) for _ in range(SIZE)]
        clusters = [[(n, n) for n in range(SIZE) if codes[n] == code] for code in range(GROUPS)]
        metadata = {"codes": "".join(map(str, codes))}
        documents.append(annotated(["thing " * SIZE], clusters, f"{seed}-{at}", metadata=metadata))
    return documents


def code(mention):
    return int(mention.graph.document.metadata["codes"][mention.start])


def noise(*mentions):
    """Never the same twice, so that a number cannot be learnt as a category."""
    return random.Random(repr([mentions[0].graph.document.id, *mentions])).random() / 4


def same_codes(arcs):
    codes = np.array([-1, *map(code, arcs.graph.system_mentions[1:])])
    return {"shared": codes[arcs.anaphors] == codes[arcs.antecedents]}


def coded_f1(model):
    key = coded(10, seed=1)
    response = predictions(model, key, mentions=[gold.annotation.mentions for gold in key])
    return plugcoref.score(key, response, singletons="drop").conll


FEATURES = {
    "bool": {"pair_features": {"shared": lambda a, b: code(a) == code(b)}},
    "numpy-int": {"pair_features": {"shared": lambda a, b: np.int64(code(a) - code(b))}},
    "float": {"pair_features": {"shared": lambda a, b: 1e6 * ((code(a) == code(b)) + noise(a, b))}},
    "arcs": {"arc_features": same_codes, "templates": ["shared ana.type"]},
    "vector": {"mention_features": {"v": lambda m: np.eye(GROUPS)[code(m)] - noise(m)}},
    "difference": {
        "mention_features": {"x": lambda m: code(m) + noise(m)},
        "templates": ["distance(x)"],
    },
}


def test_the_codes_cannot_be_learnt_without_a_feature(backend):
    assert coded_f1(plugcoref.train("ranking", coded(30, 0), mentions="gold", **backend)) < 70


@pytest.mark.parametrize("kind", FEATURES)
def test_a_feature_is_learnt_and_stored(kind, backend, tmp_path):
    approach = ranking(**FEATURES[kind])
    plugcoref.train(approach, coded(30, 0), mentions="gold", **backend).save(tmp_path / "m")
    again = {"backend": backend["backend"]} if "alpha" in backend else {}
    assert coded_f1(plugcoref.load(tmp_path / "m", approach=approach, **again)) > 90


@pytest.mark.parametrize(
    "approach", ["pair", "tree", "entity", EXAMPLES / "cort_style.py"], ids=str
)
def test_a_pair_feature_serves_every_kind_of_search(approach):
    features = ranking(**FEATURES["float"])
    assert (
        coded_f1(plugcoref.train(approach, coded(30, 0), mentions="gold", features=features)) > 90
    )


def test_near_values_of_a_mention_get_near_scores(backend):
    shift = 0.0
    features = {"x": lambda mention: code(mention) + noise(mention) + shift}
    approach = ranking(mention_features=features, templates=["x", "new ana.x"])
    model = plugcoref.train(approach, coded(20, 0), mentions="gold", **backend)
    [(document, annotation)] = coded(1, 1)

    def scores():
        links = model.predict(
            document, mentions=annotation.mentions, k_best=SIZE
        ).annotation.candidates
        return np.array([link.score for link in sorted(links, key=lambda link: repr(link[:2]))])

    before = scores()
    shift = 1e-5
    near = abs(scores() - before).max()
    shift = 1.0
    assert 0 < 100 * near < abs(scores() - before).max()


def test_a_pair_feature_runs_once_an_arc_and_never_on_the_dummy(backend, train_set):
    calls = Counter()

    def counting(anaphor, antecedent):
        calls[anaphor.graph.document.id, anaphor.mention, antecedent.mention] += 1
        return anaphor.graph.document.upos[anaphor.node]  # which a step with no syntax would lack

    approach = ranking(pair_features={"counted": counting})
    plugcoref.train(approach, train_set[:3], dev=train_set[3:4], **backend)
    assert len({id for id, _, _ in calls}) == 4
    assert set(calls.values()) == {1}
    assert all(antecedent for _, _, antecedent in calls)


def test_arc_features_run_once_a_document_on_the_links(train_set):
    seen = []

    def arc_features(arcs):
        seen.append(arcs.antecedents.min())
        arcs.antecedents[:] = 0  # its own copy
        return {"one": np.ones(len(arcs), int)}

    model = plugcoref.train(ranking(arc_features=arc_features), train_set[:3], dev=train_set[3:4])
    assert seen == [1] * 4
    assert model.config["pipeline"]["features"]["arc_features"] == ["one"]


def test_the_memory_gives_what_computing_anew_would():
    source, memory, computed = np.random.RandomState(0), ArcMemory(), []
    for _ in range(20):
        keys = source.randint(1, 1500, 300) << 32 | source.randint(1, 4, 300)

        def compute(new, keys=keys):
            computed.extend(keys[new])
            return {"x": to_values(keys[new] / 7)}

        assert np.array_equal(memory.values(keys, compute)["x"].numbers, keys / 7)
    assert len(computed) == len(set(computed))


def test_the_example_is_checked_trained_and_explained(cli, dev_set):
    features = EXAMPLES / "pair_features.py"
    assert "same_ending, spelling, closeness" in cli("check", features)
    cli("train", "-features", features)
    words = "predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu"
    assert "pass -features again" in cli(*words, status=2)
    cli(*words, "-features", features)
    explanation = plugcoref.load("model.npz", features=features).explain(dev_set[0].document)
    candidates = explanation.candidates(explanation.mentions[9])
    weights = explanation.features(candidates)
    assert [sum(own.values()) for own in weights] == pytest.approx(
        [c.score for c in candidates], abs=1e-3
    )
    names = {name for own in weights for name in own}
    assert any(name.startswith("closeness=0.5 ∧ ana.type=") for name in names)
    assert any(name.startswith("same_ending=False ∧") for name in names)


def test_a_pair_feature_can_be_a_condition(dev_set):
    features = {"near": lambda anaphor, antecedent: anaphor.sentence == antecedent.sentence}
    model = plugcoref.train(ranking(pair_features=features, templates=["near=True ante.type"]))
    explanation = model.explain(document := dev_set[0].document)
    links = [link for mention in explanation.mentions for link in explanation.candidates(mention)]
    fired = [
        link
        for link, own in zip(links, explanation.features(links), strict=True)
        if any("[near=True]" in name for name in own)
    ]
    assert fired
    assert all(document.sentence_of(a.first) == document.sentence_of(b.first) for a, b, *_ in fired)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (lambda m: np.bool_(m.start % 2), lambda m: bool(m.start % 2)),
        (lambda m: np.float32(m.start / 4), lambda m: m.start / 4),
        (lambda m: np.array(m.head), lambda m: m.head),
        (lambda m: np.array([m.head, m.type]), lambda m: [m.head, m.type]),
        (lambda m: iter([m.head, m.type]), lambda m: (m.head, m.type)),
        (lambda m: {m.head, "a", "b"}, lambda m: tuple(sorted({m.head, "a", "b"}))),
    ],
    ids="bool float 0-d strings iterator set".split(),
)
def test_a_value_counts_the_same_in_any_type(theirs, ours, train_set, dev_set):
    templates = ["overlap(x) ana.x", "same(x) ante.x"]
    models = (
        plugcoref.train(ranking(mention_features={"x": own}, templates=templates), train_set[:3])
        for own in (theirs, ours)
    )
    first, second = (predictions(model, dev_set, k_best=2) for model in models)
    assert first == second


def test_a_model_names_the_feature_that_is_gone_or_new(tmp_path):
    pairs = {"a": lambda x, y: 1}
    plugcoref.train(ranking(pair_features=pairs)).save(path := tmp_path / "m")
    with pytest.raises(PlugcorefError, match="pair feature 'a'"):
        plugcoref.load(path, approach=ranking(pair_features={"b": pairs["a"]}))
    with pytest.warns(PlugcorefWarning, match="'b' has no effect"):
        plugcoref.load(path, approach=ranking(pair_features=pairs | {"b": pairs["a"]}))


@pytest.mark.parametrize("kind", ["float", "arcs", "vector"])
def test_a_document_with_no_links_needs_no_values(kind):
    pytest.importorskip("torch")
    [(document, _)] = coded(1, 1)
    for options in ({}, NEURAL | {"n_iter": 1}):
        model = plugcoref.train(ranking(**FEATURES[kind]), coded(2, 0), mentions="gold", **options)
        for mentions in ([], [(0, 0)]):
            assert model.predict(document, mentions=mentions).annotation.links == ()
