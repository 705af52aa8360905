"""`find_mentions`, and mentions that the caller supplies."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import DEV, EXAMPLES, NEURAL, chains, contrary, from_dependencies, from_tree, ranking

import plugcoref
from plugcoref import Annotated, Annotation, Mention, PlugcorefError, PlugcorefWarning
from plugcoref.util.registry import resolve

VERBS = EXAMPLES / "verb_mentions.py"


def events(names):
    """A verb is what "it" means."""
    return [
        Annotated(
            from_dependencies(
                f"{name}/PROPN/2/nsubj fell/VERB/0/root",
                "it/PRON/2/nsubj hurt/VERB/0/root",
                id=name,
            ),
            Annotation.from_clusters([[(1, 1), (2, 2)]]),
        )
        for name in names.split()
    ]


def test_a_finder_that_adds_verbs_makes_them_resolvable(backend):
    corpus, [new] = events("Ann Bo Cy Di Ed Flo Gus Hal"), events("Ivy")
    options = backend | {"mentions": "syntax"}
    without = plugcoref.train("ranking", corpus, **options)
    assert not chains(without.predict(new.document))
    finder = resolve(f"{VERBS}:find_mentions", "mentions")
    result = plugcoref.train(ranking(find_mentions=finder), corpus, **options).predict(new.document)
    assert chains(result) == chains(new)
    assert result.annotation.gold_inputs == result.annotation.supplied_inputs == ()


def test_the_example_goes_through_the_commands(cli):
    assert "well-formed mentions" in cli("check", VERBS)
    cli("train", "-mentions", VERBS)
    words = "predict", "-model", "model.npz", "-in", DEV, "-singletons", "keep"
    assert "pass -mentions again" in cli(*words, "-out", "a.jsonl", status=2)
    for jobs in (1, 2):
        cli(*words, "-mentions", VERBS, "-out", f"{jobs}.conllu", "-jobs", jobs)
    assert Path("1.conllu").read_bytes() == Path("2.conllu").read_bytes()
    document, annotation = next(plugcoref.read("1.conllu"))
    assert "VERB" in {document.upos[mention.head] for mention in annotation.mentions}
    assert "GOLD" not in cli("score", DEV, "1.conllu")


def test_a_finder_goes_on_from_the_learned_detector(train_set):
    pytest.importorskip("torch")
    given = []

    def last_word(document, found):
        given.append(len(found))
        return [*found, Mention((len(document) - 1,))]

    model = plugcoref.train("ranking", train_set[:4], mentions=last_word, n_iter=8, **NEURAL)
    document = train_set[0].document
    assert model.config["backend"]["settings"]["mentions"] == "learned"
    assert model.explain(document).mentions[-1].nodes == (len(document) - 1,)
    assert given[-1] > 5


def test_penn_tags_are_given_as_upos_too():
    document = from_tree("(S (NP (NNS Prices)) (VP (VBD rose)))")
    explanation = plugcoref.train("lemma", mentions=VERBS).explain(document)
    assert explanation.mentions == [Mention((0,), 0), Mention((1,), 1)]
    assert explanation.prediction.document == document


def test_a_finder_of_ones_own_needs_no_trees():
    def nouns(document, found):
        starts = [at for at, word in enumerate(document.words) if word in ("the", "he", "she")]
        return [Mention.span(at, at + (document.words[at] == "the")) for at in reversed(starts * 2)]

    [new] = contrary(1, 1)
    with pytest.warns(PlugcorefWarning, match="find_mentions is given none"):
        result = plugcoref.train("ranking", contrary(16, 0), mentions=nouns).predict(new.document)
    assert chains(result) == chains(new)


def test_a_finder_is_not_run_on_mentions_that_are_given(dev_set):
    def failing(document, found):
        raise AssertionError

    with pytest.warns(PlugcorefWarning, match="no effect on gold mentions"):
        model = plugcoref.train(ranking(find_mentions=failing), mentions="gold")
    assert model.explain(dev_set[0].document, mentions=[(0, 1)]).mentions == [Mention((0, 1))]


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.jsonl"])
@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
def test_supplied_mentions_are_reported_as_supplied(name, cli, model_path, dev_set):
    model, mentions = plugcoref.load(model_path), [gold.annotation.mentions for gold in dev_set]
    documents = [gold.document for gold in dev_set]
    plugcoref.write(name, model.predict_all(documents, mentions=mentions))
    assert (
        cli("score", DEV, name).splitlines()[0].endswith("zeros, predicted with supplied mentions")
    )
    protocol = json.loads(cli("score", DEV, name, "-json"))["protocol"]
    assert (protocol["gold_inputs"], protocol["supplied_inputs"]) == ([], ["mentions"])
    plugcoref.write(
        name,
        [
            own._replace(annotation=replace(own.annotation, supplied_inputs=()))
            for own in plugcoref.read(name)
        ],
    )
    assert "supplied" not in cli("score", DEV, name)
    response = model.predict_all(documents, mentions=mentions, mentions_are_gold=True)
    assert str(plugcoref.score(dev_set, response).protocol).endswith("with GOLD mentions")


def test_no_document_is_dropped_for_lack_of_mentions(model_path, dev_set):
    results = plugcoref.load(model_path).predict_all([g.document for g in dev_set], mentions=[[]])
    with pytest.raises(PlugcorefError, match="more documents than lists of mentions"):
        list(results)
