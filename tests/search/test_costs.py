"""Costs that see the scores, and updates that are not balanced."""

import numpy as np
import pytest
from helpers import NEURAL, f1, graph_of, ranking, shared

import plugcoref
from plugcoref import MentionGraph, costs
from plugcoref.graph.access import table_of
from plugcoref.graph.graph import Gold


@pytest.mark.parametrize("kind", ["perceptron", "loglinear", "neural"])
def test_a_cost_is_given_the_current_scores_and_is_obeyed(kind, train_set):
    options, leads = {"backend": kind}, []
    if kind == "neural":
        pytest.importorskip("torch")
        options = NEURAL | {"mentions": "syntax"}

    def cost(arcs, consistent, scores):
        leads.append(scores[consistent].mean() - scores[~consistent].mean())
        return (5.0 if scores.any() else 1.0) * ~consistent

    models = [
        plugcoref.train(ranking(cost=own), train_set[:2], n_iter=6, **options)
        for own in (cost, lambda arcs, consistent: 1.0 * ~consistent)
    ]
    assert leads[0] == 0 < leads[-1]
    first, second = (model.predict(train_set[0].document, k_best=2) for model in models)
    assert first.annotation.candidates != second.annotation.candidates


def test_an_optional_third_parameter_stays_the_costs_own(train_set):
    seen = set()

    def cost(arcs, consistent, weight=2):
        seen.add(weight)
        return weight * ~consistent

    plugcoref.train(ranking(cost=cost), train_set[:1], n_iter=2)
    assert seen == {2}


def test_b_cubed_charges_more_for_joining_more():
    gold = Gold(np.array([-1, 0, 0, 0, 1, 1, 1, -1], np.int32))
    arcs = MentionGraph(table_of(graph_of(7)), gold=gold).candidate_arcs()
    consistent = arcs.graph.gold_links(arcs) | (
        (arcs.antecedents == 0) & np.isin(arcs.anaphors, [1, 4, 7])
    )
    pairs = zip(arcs.anaphors.tolist(), arcs.antecedents.tolist(), strict=True)
    charged = dict(zip(pairs, costs.b_cubed(arcs, consistent, np.zeros(len(arcs))), strict=True))
    assert charged[4, 1] > charged[7, 1] > charged[5, 4] == 0


def test_a_decoder_that_takes_two_antecedents_trains_with_dropout():
    train, dev = (
        list(plugcoref.read(shared(f"corpora/ontogum/{s}.conll.gz"))) for s in ("train", "dev")
    )
    approach = shared("cases/plugins/two_antecedents.py")
    own, plain = (
        f1(plugcoref.train(approach, train[::12], dropout=d), dev[::5]) for d in (None, 0)
    )
    assert own > plain - 3 > 30
