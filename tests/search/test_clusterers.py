"""What a clusterer may ask for, and when the rule about names applies."""

import networkx
import pytest
from helpers import FIXTURES, chains, ranking

import plugcoref
from plugcoref import Document, Mention, clusterers

CAST = [["Mr.", "Bennet"], ["he"], ["Mrs.", "Bennet"], ["Jane"], ["she"]] * 5
CHAIN = ranking(score_arcs=lambda arcs: arcs.antecedents)  # always the previous mention


def entities(model, filler=10_000):
    document = Document.from_sentences([*CAST, ["and"] * filler])
    mentions = [Mention(tuple(nodes)) for nodes in document.sentences[:-1]]
    return chains(model.predict(document, mentions=mentions))


def previous(arcs, scores):
    return [0]


def test_a_clusterer_gets_the_scores_of_all_arcs(backend, dev_set):
    seen = {}

    def cluster(links, scores):
        arcs, every = links.graph.scored_arcs()
        seen.update({(a.mention, b.mention): s for (a, b), s in zip(arcs, every, strict=True)})
        edges = networkx.get_edge_attributes(links.graph.to_networkx(), "score")
        assert len(links) < len(edges) == len(arcs)
        return links

    model = plugcoref.train(clusterer=cluster, **backend | {"mentions": "syntax"})
    candidates = model.predict(dev_set[0].document, k_best=99).annotation.candidates
    assert seen == {(anaphor, antecedent): score for anaphor, antecedent, score, _ in candidates}


def test_a_threshold_that_is_given_wins_over_the_one_chosen_on_dev(dev_set, tmp_path):
    plugcoref.train("agglomerative", dev=dev_set).save(path := tmp_path / "m")
    assert chains(plugcoref.load(path).predict(dev_set[0].document))
    strict = plugcoref.load(path, clusterer=clusterers.AverageLink(1.0))
    assert not chains(strict.predict(dev_set[0].document))


def test_a_users_approach_keeps_its_decoders_links_at_any_length():
    model = plugcoref.train(CHAIN)
    assert len(entities(model)) == 1
    assert len(entities(plugcoref.train("multigraph", perceptron=previous))) == 3


@pytest.mark.parametrize(("filler", "count"), [(10_000, 3), (100, 1)])
def test_distinct_names_keeps_a_books_characters_apart(filler, count, tmp_path):
    plugcoref.train(CHAIN, clusterer="distinct_names").save(tmp_path / "m")
    assert len(entities(plugcoref.load(tmp_path / "m", approach=CHAIN), filler)) == count


def test_the_length_of_a_book_is_the_clusterers_own_setting():
    assert len(entities(plugcoref.train(CHAIN, clusterer=clusterers.DistinctNames(0)), 1)) == 3


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_built_in_approachs_model_names_the_rule_until_the_user_says_otherwise(version):
    path = FIXTURES / version / "ranking.npz"
    model, closure = plugcoref.load(path), plugcoref.load(path, clusterer="transitive_closure")
    assert model.config["pipeline"]["search"]["closure"] == "distinct_names"
    assert entities(model) == entities(plugcoref.load(path, clusterer="distinct_names"))
    assert entities(model) != entities(closure)


def test_a_users_stored_model_keeps_the_rule_that_it_relied_on():
    path = FIXTURES / "at-2396bcd" / "own-approach.npz"
    assert len(entities(plugcoref.load(path, approach=CHAIN))) == 3
