"""A plugin is taken for what it is, and gets all that a built-in one does."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from helpers import chains, plugin_file, predictions, ranking

import plugcoref
from plugcoref import Entity, Link, Mention, clusterers


def test_a_clusterer_may_have_more_parameters_with_defaults(dev_set):
    def cluster(links, scores, threshold=0.0, window=50):
        return links.where((scores > threshold) & (links.anaphors - links.antecedents < window))

    assert chains(plugcoref.train(ranking(cluster=cluster), n_iter=1).predict(dev_set[0].document))


def test_a_cost_may_call_its_arcs_arc():
    def cost(arc, consistent):
        return np.where(consistent, 0.0, 1.0)

    assert plugcoref.train(ranking(cost=cost), n_iter=1).history[0].updates


@pytest.mark.parametrize("name", ["people", "agglomerative"])
def test_a_function_that_calls_a_clusterer_gives_what_it_does(model_path, dev_set, name):
    def wrapper(links, scores):
        return getattr(clusterers, name)(links, scores)

    bare, wrapped = (plugcoref.load(model_path, clusterer=own) for own in (name, wrapper))
    assert predictions(wrapped, dev_set) == predictions(bare, dev_set)


def test_any_clusterer_can_read_hints_and_one_that_does_not_refuses_them(model_path):
    def named(links, scores):
        [hint] = links.graph.hints
        assert links.graph.score_scale == 15
        return clusterers.Clustering([clusterers.ProbableLink(2, 1, 0.75)], names={1: hint.name})

    given = {"mentions": [(0, 0), (2, 2)], "people": {"Rowan": {"aliases": ["Red"]}}}
    _, found = plugcoref.load(model_path, clusterer=named).predict("Red hurt her".split(), **given)
    assert (found.entities[0].name, found.links[0].probability) == ("Rowan", 0.75)
    with pytest.raises(plugcoref.PlugcorefError, match="reads no hints"):
        plugcoref.load(model_path).predict("Red hurt her".split(), **given)


def test_a_built_in_decoder_leaves_an_approach_its_clusterer():
    model = plugcoref.train("people", perceptron="closest", n_iter=1)
    assert model._parts.pipeline.approach.cluster is clusterers.people


@pytest.mark.parametrize("line", ["", "import cort"])
def test_attributes_have_corts_values_whatever_a_file_imports(cli, line):
    show = "mention_features = {'x': lambda m: print(type(m.attributes['head']), type(m.head))}"
    said = cli("train", "-approach", plugin_file(f"{line}\n{show}"), "-n_iter", 1)
    assert set(said.splitlines()) == {"<class 'list'> <class 'str'>"}


def test_entities_and_links_have_every_field():
    one, other = Mention((0,)), Mention((1,))
    link, entity = Link(other, one, 1.0, probability=0.5), Entity("e1", (one,), name="Ann")
    assert link != link._replace(probability=0.6) and "probability=0.5" in repr(link)
    assert entity != replace(entity, name="Bo") and "name='Ann'" in repr(entity)
    assert pickle.loads(pickle.dumps(replace(entity, name=lambda: "Ann"))) == entity
