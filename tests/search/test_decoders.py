"""Decoders and searches against brute force."""

import runpy
from itertools import combinations, product

import networkx
import numpy as np
import pytest
from helpers import EXAMPLES
from hypothesis import given, settings, strategies as st

from plugcoref import Approach, Arcs, Document, Mention, MentionGraph, clusterers, decoders
from plugcoref._ext.kernel import Weights
from plugcoref.clusterers.average_link import UNSCORED_WEIGHT
from plugcoref.features import FeatureSet, GraphFeatures
from plugcoref.features.plugin_values import PluginValues
from plugcoref.search.decoding import decode
from plugcoref.search.entities import EntityScorer
from plugcoref.search.examples import Example

seeds = st.integers(0, 10_000).map(np.random.RandomState)
ENTITY_TEMPLATES = [
    "size",
    "agree(head) ana.head",
    "first.head is_last",
    "sequence(head) gap(position)",
    "support own_size",
]


def graph_of(size):
    words = [("he", "she", "it")[at * at % 5 % 3] for at in range(size)]
    return MentionGraph.of(Document.from_sentences([words]), [Mention((at,)) for at in range(size)])


def choices(arcs):
    return product(*(np.flatnonzero(arcs.anaphors == at) for at in range(1, len(arcs.graph))))


@given(seeds, st.booleans())
def test_best_tree_is_the_best_of_all_trees(random, shuffled):
    arcs = graph_of(5).candidate_arcs().by_document()
    arcs = arcs[random.permutation(len(arcs))] if shuffled else arcs
    scores = random.normal(size=len(arcs))
    best = sorted(max(choices(arcs), key=lambda chosen: scores[list(chosen)].sum()))
    assert decoders.best_tree(arcs, scores) == best
    approach = Approach(extract_substructures=list, decode=decoders.best_tree)
    assert sorted(decode(approach, arcs, scores[:, None])) == best


@given(seeds)
def test_best_label_and_best_arc(random):
    arcs = graph_of(3).candidate_arcs().by_document()
    scores = random.normal(size=(len(arcs), 2))
    labellings = product(*([2 * at, 2 * at + 1] for at in range(len(arcs))))
    best = max(labellings, key=lambda chosen: scores.ravel()[list(chosen)].sum())
    assert decoders.best_label(arcs, scores) == list(best)
    assert scores[decoders.best_arc(arcs, scores[:, 0])[0], 0] == max(scores[:, 0])


@settings(max_examples=20)
@given(seeds)
def test_the_arborescence_example_is_the_best_without_a_cycle(random):
    pairs = [(a, b) for a in range(1, 5) for b in range(5) if a != b]
    arcs, scores = Arcs(graph_of(4), *np.array(pairs).T), random.normal(size=len(pairs))
    acyclic = (
        c for c in choices(arcs) if networkx.is_forest(networkx.MultiGraph([pairs[at] for at in c]))
    )
    best = max(acyclic, key=lambda chosen: scores[list(chosen)].sum())
    assert sorted(ARBORESCENCE["decode"](arcs, scores)) == sorted(best)


ARBORESCENCE = runpy.run_path(str(EXAMPLES / "arborescence.py"))


def search(build, arcs, scores, weights):
    """The total score of what `build` links, and the arcs."""
    approach = Approach(extract_substructures=list, build_entities=build)
    scorer = EntityScorer(approach, ENTITY_TEMPLATES, weights)
    features = GraphFeatures(FeatureSet(), PluginValues(arcs.graph, approach))
    final, chosen = scorer.decode(features, arcs, scores[:, None])
    return final[chosen].sum(), list(chosen)


def entity_problem(random, size):
    arcs = graph_of(size).candidate_arcs()
    return arcs, random.normal(size=len(arcs)), Weights(random.normal(size=256).astype(np.float32))


@given(seeds)
def test_a_wide_beam_finds_the_best_entities(random):
    problem = entity_problem(random, 5)

    def following(positions):
        return lambda e: [e.link(m, at) for m, at in zip(e.mentions, positions, strict=True)]

    every = product(*(range(size) for size in range(1, 6)))
    best = max(search(following(positions), *problem)[0] for positions in every)
    assert search(lambda e: e.beam_search(width=64), *problem)[0] == pytest.approx(best)


@given(seeds)
def test_a_beam_of_one_is_greedy(random):
    problem = entity_problem(random, 60)

    def greedy(entities):
        for mention in entities.mentions:
            entities.link(mention, entities.scores(mention).argmax())

    assert search(lambda e: e.beam_search(width=1), *problem) == search(greedy, *problem)


@given(seeds)
def test_entities_are_the_components_of_links_made_in_any_order(random):
    links = networkx.empty_graph(range(1, 13))

    def build(entities):
        for at in random.permutation(12):
            mention = entities.graph.system_mentions[at + 1]
            position = random.randint(len(entities.arcs(mention)))
            entities.link(mention, position)
            if antecedent := entities.arcs(mention)[position][1].index:
                links.add_edge(mention.index, antecedent)
            members = [member.index for member in entities.members(mention)]
            assert members == sorted(networkx.node_connected_component(links, mention.index))

    assert len(search(build, *entity_problem(random, 12))[1]) == 12


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_scores_entity_vectors_as_the_network_does(seed):
    torch = pytest.importorskip("torch")
    from plugcoref.backends.neural.network.entities import EntityModule

    torch.manual_seed(seed)
    arcs, scores, weights = entity_problem(np.random.RandomState(seed), 40)
    scores[arcs.antecedents == 0] -= 3  # for entities too large to be read whole
    weights.array[:], module, nodes = 0, EntityModule(8), torch.randn(41, 8)
    approach = Approach(extract_substructures=list, build_entities=lambda e: e.beam_search())
    scorer = EntityScorer(approach, ENTITY_TEMPLATES, weights)
    features = GraphFeatures(FeatureSet(), PluginValues(arcs.graph, approach))
    totals, chosen = scorer.decode(features, arcs, scores[:, None], module.vectors(nodes))
    everything = np.ones((len(arcs), 1), bool)
    example = Example(arcs, everything, everything, np.zeros((len(arcs), 1), np.float32), None)
    search = scorer.learn(example, scorer.encode(features), scores, 0, 0, module.vectors(nodes))
    assert list(search.choices[1:]) == list(chosen)
    assert search.met.all(axis=1).any()
    learned = module(nodes, torch.tensor(arcs.anaphors).long(), torch.tensor(search.met).long())
    assert learned.abs().max() > 0.05
    assert totals[:, 0] - scores == pytest.approx(learned.detach().numpy(), abs=1e-5)


@given(seeds)
def test_average_link_merges_as_the_definition_does(random):
    arcs = graph_of(9).candidate_arcs(dummy=False)
    arcs = arcs[random.random(len(arcs)) < 0.7]
    scores = 2 * random.normal(size=len(arcs))
    closeness = {
        frozenset(a.index for a in arc): 1 / (1 + np.exp(-s))
        for arc, s in zip(arcs, scores, strict=True)
    }

    def mean(sides):
        values = [closeness.get(frozenset(pair)) for pair in product(*sides)]
        known = [value for value in values if value is not None]
        return sum(known) / (len(known) + UNSCORED_WEIGHT * values.count(None))

    groups = {frozenset([at]) for at in range(1, 10)}
    while len(groups) > 1 and mean(best := max(combinations(groups, 2), key=mean)) > 0.5:
        groups = groups - set(best) | {best[0] | best[1]}
    merged = networkx.empty_graph(range(1, 10))
    merged.add_edges_from((a.index, b.index) for a, b in clusterers.AverageLink()(arcs, scores))
    assert set(map(frozenset, networkx.connected_components(merged))) == groups


def test_best_first_and_closest_first():
    links, scores = Arcs(graph_of(3), [3, 3], [1, 2]), np.array([2.0, 1.0])
    assert list(clusterers.best_first(links, scores).antecedents) == [1]
    assert list(clusterers.closest_first(links, scores).antecedents) == [2]


def test_candidates_stay_bounded_but_reach_far_matches():
    words = ["Zed", *(f"w{at}" for at in range(500)), "Zed"]
    graph = MentionGraph.of(Document.from_sentences([words]), [Mention((at,)) for at in range(502)])
    *_, last = graph.candidate_arcs().substructures()
    assert list(last.antecedents) == [*range(501, 471, -1), 1, 0]
    assert graph.to_networkx().has_edge(*last[-2])
