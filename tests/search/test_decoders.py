"""Decoders and searches against brute force."""

import runpy
import warnings
from itertools import combinations, product

import networkx
import numpy as np
import pytest
from helpers import EXAMPLES, graph_of
from hypothesis import given, settings, strategies as st
from scipy.special import logsumexp, softmax

import plugcoref
from plugcoref import (
    Annotated,
    Annotation,
    Approach,
    Arcs,
    Document,
    Mention,
    MentionGraph,
    PlugcorefError,
    clusterers,
    decoders,
)
from plugcoref.clusterers.average_link import UNSCORED_WEIGHT
from plugcoref.graph.access import table_of
from plugcoref.graph.b_cubed import b_cubed_with_each
from plugcoref.graph.graph import Gold
from plugcoref.graph.marginals import arc_marginals
from plugcoref.search.decoding import decode

seeds = st.integers(0, 10_000).map(np.random.RandomState)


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


def enumerated_marginals(arcs, scores):
    pairs, totals = list(zip(arcs.anaphors, arcs.antecedents, strict=True)), {}
    for chosen in choices(arcs):
        if networkx.is_forest(networkx.MultiGraph([pairs[at] for at in chosen])):
            totals[chosen] = scores[list(chosen)].sum()
    marginals = np.zeros(len(arcs))
    for chosen, probability in zip(totals, softmax(list(totals.values())), strict=True):
        marginals[list(chosen)] += probability
    return marginals, logsumexp(list(totals.values()))


@settings(max_examples=40)
@given(seeds, st.sampled_from([1, 30, 3000]), st.booleans(), st.sampled_from([0, -200]))
def test_marginals_are_those_of_all_trees(random, spread, leads_back, root_score):
    pairs = [(a, b) for a in range(1, 5) for b in range(a if leads_back else 5) if a != b]
    pairs = [(a, b) for a, b in pairs if b in (0, a - 1) or random.random() < 0.7]
    arcs = Arcs(graph_of(4), *random.permutation(pairs).T)
    scores = spread * random.normal(size=len(arcs)) + root_score * (arcs.antecedents == 0)
    expected, log_partition = enumerated_marginals(arcs, scores)
    assert decoders.marginals(arcs, scores) == pytest.approx(expected, abs=1e-9)
    assert arc_marginals(arcs, scores[:, None])[1] == pytest.approx(log_partition)


def test_marginals_keep_substructures_apart_and_take_labels():
    arcs = Arcs(graph_of(2), [2, 2], [1, 0])
    scores = np.log([[1, 3], [2, 2]])
    assert decoders.marginals(arcs, scores) == pytest.approx(np.array([[1, 3], [2, 2]]) / 8)
    assert decoders.marginals(arcs.by_arc(), scores) == pytest.approx(np.exp(scores) / 4)
    assert decoders.marginals(arcs[:0], []).shape == (0,)
    with pytest.raises(PlugcorefError, match="allow no tree"):
        decoders.marginals(Arcs(graph_of(2), [1, 2], [2, 1]), [0, 0])
    with pytest.raises(PlugcorefError, match="there are 2 arcs"):
        decoders.marginals(arcs, [1, 2, 3])


def test_minimum_risk_takes_the_likeliest_entity_and_not_the_likeliest_arc():
    arcs = Arcs(graph_of(4), [2, 2, 4, 4, 4, 4], [1, 0, 3, 2, 1, 0])
    probabilities = np.array([0.9, 0.1, 0.35, 0.3, 0.2, 0.15])
    links = clusterers.minimum_risk(arcs, np.log(probabilities)).links
    assert links == [(2, 1, pytest.approx(0.9)), (4, 2, pytest.approx(0.5))]
    assert len(clusterers.MinimumRisk(0.8)(arcs, np.log(probabilities)).links) == 1


@settings(max_examples=20)
@given(seeds)
def test_b_cubed_with_each_arc_is_the_scorers(random):
    plain = graph_of(7)
    gold = np.array([-1, *random.randint(-1, 3, 7)], np.int32)
    arcs = MentionGraph(table_of(plain), gold=Gold(gold)).candidate_arcs()
    parents = np.array([0, *(random.randint(at) for at in range(1, 8))], np.int32)

    def annotated(groups):
        clusters = [[(at - 1, at - 1) for at in group] for group in groups]
        return [Annotated(plain.document, Annotation.from_clusters(clusters))]

    key, expected = annotated(np.flatnonzero(gold == entity) for entity in range(3)), []
    for anaphor, antecedent in zip(arcs.anaphors, arcs.antecedents, strict=True):
        links = dict(enumerate(parents)) | {anaphor: antecedent}
        groups = networkx.connected_components(networkx.Graph(filter(all, links.items())))
        with warnings.catch_warnings(action="ignore"):
            scores = plugcoref.score(key, annotated(groups), singletons="drop", match="exact")
        expected.append(scores["bcub"].f1 / 100)
    assert b_cubed_with_each(arcs, parents) == pytest.approx(expected)
