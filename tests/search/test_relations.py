"""Bridging and split antecedents: read, written, scored and learnt."""

from dataclasses import replace
from pathlib import Path

import pytest
from helpers import NEURAL, annotated, conllu, contrary, predictions, shared

import plugcoref
from plugcoref import Annotated, Annotation, Mention, PlugcorefError, PlugcorefWarning, Relation

TEXT = conllu(
    "# newdoc id = house",
    "# global.Entity = eid-etype-head-other",
    "1 Ann 0 root _ Entity=(e1--1)",
    "2 Tom 1 dep _ Entity=(e2--1)",
    "3 house 1 dep _ Entity=(e3--1)",
    "4 it 1 dep _ Entity=(e3--1)",
    "5 door 1 dep _ Bridge=e3<e4:part|Entity=(e4--1)",
    "6 they 1 dep _ Entity=(e5--1)|SplitAnte=e1<e5,e2<e5",
)
ANN, TOM, HOUSE, IT, DOOR, THEY = (Mention((at,), at) for at in range(6))
RELATIONS = Relation("bridging", DOOR, (IT,)), Relation("split", THEY, (ANN, TOM))


@pytest.fixture
def key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("key.conllu").write_text(TEXT)
    return next(plugcoref.read("key.conllu"))


def with_relations(key, *relations):
    return [Annotated(key.document, replace(key.annotation, relations=relations))]


def spans(relations):
    return [(kind, anaphor.nodes, [m.nodes for m in others]) for kind, anaphor, others in relations]


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("name", ["out.conllu", "out.jsonl"])
def test_relations_are_read_and_written(key, name):
    assert key.annotation.relations == RELATIONS
    assert not any(key.document.misc or ())
    plugcoref.write(name, with_relations(key, *RELATIONS))
    assert spans(next(plugcoref.read(name)).annotation.relations) == spans(RELATIONS)


def test_what_a_format_cannot_hold_is_counted(key):
    with pytest.warns(PlugcorefWarning, match="3 bridging and split-antecedent links"):
        plugcoref.write("out.conll", [key])
    with pytest.warns(PlugcorefWarning, match="1 types of bridging links"):
        plugcoref.write("out.jsonl", [key])
    with pytest.warns(PlugcorefWarning, match="1 bridging and split-antecedent links"):
        plugcoref.write("out.conllu", with_relations(key, Relation("bridging", IT, (HOUSE,))))


def test_the_scorer_takes_any_mention_of_the_right_entity(key, cli):
    response = with_relations(
        key,
        Relation("bridging", DOOR, (HOUSE,)),
        Relation("bridging", TOM, (ANN,)),
        Relation("split", THEY, (ANN, IT)),
    )
    scores = plugcoref.score([key], response)
    assert scores["bridging"][:2] == scores["bridging_anaphors"][:2] == (100, 50)
    assert scores["split"] == (50, 50, 50)
    wrong = plugcoref.score([key], with_relations(key, Relation("bridging", DOOR, (ANN,))))
    assert (wrong["bridging"].f1, wrong["bridging_anaphors"].f1) == (0, 100)
    assert "split" not in [*wrong] and "Bridging" not in str(
        plugcoref.score([key], with_relations(key))
    )
    assert "Split antecedents" in cli("score", "key.conllu", "key.conllu")


def bridged(count, seed):
    """The pronoun of a `contrary` document bridges to its noun."""
    documents = []
    for document, annotation in contrary(count, seed, length=1):
        [(noun, pronoun)] = [e.mentions for e in annotation.entities if e.mentions[1:]]
        alone = Annotation.from_clusters([mention] for mention in annotation.mentions)
        documents.append(
            Annotated(document, replace(alone, relations=(Relation("bridging", pronoun, (noun,)),)))
        )
    return documents


@pytest.mark.parametrize("approach", ["ranking", "pair", "entity", "tree", "loglinear", "neural"])
def test_any_approach_learns_bridging(approach, tmp_path):
    options = {"approach": approach, "features": ["ana.head ante.head", "new ana.head"]}
    if approach == "neural":
        pytest.importorskip("torch")
        options = NEURAL | {"n_iter": 3}
    elif approach == "loglinear":
        options |= {"approach": "ranking", "backend": approach}
    key = bridged(12, 2)
    model = plugcoref.train(
        documents=bridged(60, 1), dev=key, relation="bridging", mentions="gold", **options
    )
    model.save(tmp_path / "m.npz")
    given = [gold.annotation.mentions for gold in key]
    response = predictions(plugcoref.load(tmp_path / "m.npz"), key, mentions=given)
    assert plugcoref.score(key, response)["bridging"].f1 == 100 == max(e.dev for e in model.history)
    assert "dev bridging F1" in str(model.history[-1:])
    assert not any(entity.mentions[1:] for _, own in response for entity in own.entities)


def test_the_commands_write_bridging_from_workers(cli):
    plugcoref.write("in.conllu", bridged(30, 1))
    cli("train", "-in", "in.conllu", "-relation", "bridging", "-mentions", "gold")
    words = "-model", "model.npz", "-in", "in.conllu", "-gold", "in.conllu", "-jobs", 2
    assert "Bridging " in cli("predict", *words, "-out", "out.conllu")
    assert plugcoref.score("in.conllu", "out.conllu")["bridging"].f1 > 90


def test_training_needs_the_relation_and_single_documents():
    plain = [annotated(["Ann saw her"], [[(0, 0), (2, 2)]], "d")]
    for options, cause in (
        ({}, "no bridging to learn"),
        ({"scope": "corpus"}, "within a document"),
    ):
        with pytest.raises(PlugcorefError, match=cause):
            plugcoref.train(documents=plain, mentions="gold", relation="bridging", **options)


@pytest.mark.filterwarnings("error")
def test_gums_relations_survive_a_rewriting(tmp_path):
    key = list(plugcoref.read(shared("corpora/gum/with-relations/dev.conllu.gz")))
    plugcoref.write(tmp_path / "out.conllu", (Annotated(d, replace(a)) for d, a in key))
    scores = plugcoref.score(key, tmp_path / "out.conllu")
    assert scores["bridging"].f1 == scores["split"].f1 == 100 < scores.counts("bridging")[1]


def test_compare_refuses_what_it_cannot_judge():
    with pytest.raises(PlugcorefError, match="plugcoref-score judges bridging"):
        plugcoref.compare("ranking", bridged(4, 1), dev=bridged(2, 2), relation="bridging")
