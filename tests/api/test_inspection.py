"""`inspect`, and what an error knows of its mentions and its decision."""

import json
import pickle
from collections import Counter
from dataclasses import replace

import pytest
from helpers import DEV, FIXTURES, TRAIN, annotated, contrary, plugin_file, predictions

import plugcoref
from plugcoref import Link, Mention, PlugcorefError
from plugcoref.analysis.extraction import analyze
from plugcoref.features.phrasing import in_words


def explained_weights(model, documents):
    weights = {}
    for document, _ in documents:
        explanation = model.explain(document)
        links = [link for m in explanation.mentions for link in explanation.candidates(m)]
        for named in explanation.features(links):
            weights |= named
    return weights


@pytest.mark.parametrize("approach", ["ranking", "pair", "entity"])
def test_the_features_are_the_weightiest_that_explanations_name(approach, train_set):
    model = plugcoref.train(
        approach, train_set[:3], features=["ana.head ante.head", "new ana.head"]
    )
    weights = explained_weights(model, train_set[:3])
    for documents in (None, train_set[:3]):
        found = plugcoref.inspect(model, documents, top=10).features
        assert [abs(w) for _, w in found] == sorted(map(abs, weights.values()), reverse=True)[:10]
        assert all(weights[name] == weight for name, weight in found)


def test_the_command_says_what_was_learnt_and_from_what(cli):
    plugcoref.write("odd.jsonl", contrary(40, 1))
    source = "pair_features = {'heads': lambda a, b: a.head + '-' + b.head}"
    cli("train", "-in", "odd.jsonl", "-mentions", "gold", "-approach", plugin_file(source))
    text = cli("inspect", "model.npz", "-top", 200)
    assert "odd.jsonl: 40 documents, 960 words" in text and "mine.py" in text
    assert "heads is he-woman" in text.partition("Against a link")[0]
    found = json.loads(cli("inspect", "model.npz", "-json", "-top", 3))
    assert len(found["features"]) == 3 and found["origin"]["data"]["counts"]["documents"] == 40
    cli("inspect", "model.npz", "-approach", "mine.py")
    assert "approach has no effect" in cli.stderr
    assert "pass -approach again" in cli("inspect", "model.npz", "-in", DEV, status=2)


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize(
    "model", ["english", *sorted((FIXTURES / "v1").glob("*.npz"))], ids=lambda p: str(p)[-20:]
)
def test_every_stored_model_can_be_inspected(model):
    inspection = plugcoref.inspect(model)
    assert bool(inspection.features) == (inspection.facts["backend"] == "perceptron")
    assert inspection.facts["backend"] in inspection._repr_html_()
    assert json.loads(json.dumps(inspection.to_dict()))["facts"]["backend"] in str(inspection)


def test_features_in_words():
    assert in_words("ana.head=[ ∧ same(gender)=no ∧ ante.next= [ana.type=name|verb]") == (
        "the anaphor's head is “[”, different gender, the antecedent has no next "
        "(where the anaphor's type is “name or verb”)",
        False,
    )
    assert in_words("ana.tag=WDT [new]") == ("the anaphor's tag is “WDT”", True)


@pytest.fixture(scope="module")
def weak():
    return plugcoref.train("ranking", list(plugcoref.read(TRAIN))[:1], n_iter=1)


@pytest.fixture(scope="module")
def analysis(weak, dev_set):
    return analyze(dev_set, predictions(weak, dev_set))


def test_the_filters_of_corts_manual_can_be_written(analysis, dev_set):
    errors = analysis.errors
    ours = errors.filter(anaphor_type="pronoun", antecedent_type="name")
    theirs = errors.filter(
        lambda error: error[0].attributes["type"] == "PRO" and error[1].attributes["type"] == "NAM"
    )
    assert list(theirs) == list(ours) and ours
    nominal = errors.categorize(lambda error: error[0].attributes["type"])["NOM"]
    heads = Counter(" ".join(anaphor.attributes["head"]).lower() for anaphor, _ in nominal)
    assert heads == Counter(error.anaphor.head for error in nominal)
    gold = {(g.document.id, m.head) for g in dev_set for m in g.annotation.mentions}
    assert {(e[0].is_gold, (e.document, e[0].mention.head) in gold) for e in errors} == {
        (True, True),
        (False, False),
    }
    assert set(errors.categorize("anaphor_gender")) <= {"", "Masc", "Fem", "Neut"}
    assert all(
        error.antecedent.number == "Plur" for error in errors.filter(antecedent_number="Plur")
    )


def test_an_error_has_its_decision_and_score(analysis, weak, dev_set, tmp_path):
    response = predictions(weak, dev_set)
    links = {(r.document.id, x.anaphor): x for r in response for x in r.annotation.links}
    assert sum(bool(decision.antecedent) for decision in analysis.decisions) == len(links)
    wrong = analysis.errors.filter(kind="precision")
    assert wrong
    for error in wrong:
        assert error.decision[:2] == (error.anaphor, error.antecedent)
        assert error.score == links[error.document, error.anaphor.mention].score
        assert error.anaphor.attributes["antecedent"] is error.antecedent
    plugcoref.write(path := tmp_path / "out.conllu", response)
    plugcoref.write_antecedents(ante := tmp_path / "out.ante", response)
    assert {error.decision for error in analyze(dev_set, path).errors} == {None}
    assert {error.score for error in analyze(dev_set, path, antecedents=ante).errors} == {None}
    again = analyze(dev_set, path, antecedents=ante, model=weak)
    assert [e.score for e in again.errors.filter(kind="precision")] == [e.score for e in wrong]
    assert any(d.antecedent is None and d.score is not None for d in again.decisions)


@pytest.mark.parametrize(
    "wanted",
    [
        {"kind": "Recall"},
        {"cause": "link"},
        {"anaphor_type": "PRO"},
        {"antecedent_gender": "female"},
        {"distance": 4},
        {"genre": "opera"},
        {"document": "nowhere"},
        {"anaphor_colour": "red"},
    ],
)
def test_a_filter_that_can_never_hold_is_an_error(analysis, wanted):
    for errors in (analysis.errors, analysis.errors[:0], analysis.errors.filter(kind="recall")):
        with pytest.raises(PlugcorefError, match=r"is never|unknown category"):
            errors.filter(**wanted)


def test_a_value_that_could_occur_is_no_error(analysis):
    errors = analysis.errors
    assert not errors.filter(anaphor_type="zero")
    assert len(errors.filter(distance=1)) == len(errors.filter(distance="1")) > 0
    assert list(errors.filter(distance="3-5")) == list(errors.filter(distance="3–5"))


def test_errors_pickle_with_their_attributes():
    words, chain = ["he " * 1500], [(at, at) for at in range(1500)]
    response = annotated(words, [chain])
    links = tuple(Link(*(Mention((n,)) for n in (at, at - 1)), 1.0) for at in range(1, 1500))
    response = response._replace(annotation=replace(response.annotation, links=links))
    [error] = pickle.loads(
        pickle.dumps(analyze([annotated(words, [chain[:-1]])], [response]).errors)
    )
    assert (error.anaphor.gender, error.anaphor.is_gold, error.score) == ("Masc", False, 1)
    assert error.anaphor.attributes["antecedent"] is error.antecedent
