"""The log-linear backend, and what probabilities allow."""

from collections import Counter

import numpy as np
import pytest
from helpers import (
    DEV,
    ENCODER,
    EXAMPLES,
    NEURAL,
    contrary,
    contrary_f1,
    f1,
    graph_of,
    predictions,
    ranking,
)
from scipy.special import softmax

import plugcoref
from plugcoref import MentionGraph, PlugcorefError
from plugcoref.backends.loglinear.training import LogLinearSettings, LogLinearTrainer
from plugcoref.features import FeatureSet, GraphFeatures
from plugcoref.features.plugin_values import PluginValues
from plugcoref.graph.access import table_of
from plugcoref.graph.graph import Gold
from plugcoref.search.examples import make_example

TEMPLATES = ["ana.head ante.head", "new ana.head"]
APPROACHES = ["ranking", "tree", "pair", "entity", "closest", EXAMPLES / "arborescence.py"]


@pytest.mark.parametrize("approach", APPROACHES)
def test_any_approach_learns_and_gives_its_links_probabilities(approach, tmp_path):
    options = {"backend": "loglinear", "mentions": "gold", "features": TEMPLATES, "n_iter": 4}
    documents = contrary(60, 1, length=1)
    if approach == "pair":  # which has no arc to the dummy
        options["features"] = TEMPLATES[:1]
    model = plugcoref.train(approach, documents, **options)
    assert model.history[-1].loss < model.history[0].loss
    model.save(tmp_path / "m.npz")
    model = plugcoref.load(tmp_path / "m.npz", approach=approach)
    assert contrary_f1(model) > 95
    [result] = predictions(model, documents[:1], mentions=[documents[0].annotation.mentions])
    [link] = result.annotation.links
    assert 0.3 < link.probability < 1


@pytest.mark.parametrize("in_kernel", [True, False])
def test_the_weights_reach_the_likelihoods_optimum(in_kernel):
    """The third mention takes the first entity 6 times in 10, the second 3 times, and none once."""
    approach = ranking(
        extract_substructures=lambda doc: doc.candidate_arcs().by_document(),
        decode=plugcoref.decoders.best_tree if in_kernel else lambda arcs, scores: [],
    )
    settings = LogLinearSettings(dropout=0, cost_scaling=0, step_size=0.5)
    trainer = LogLinearTrainer(approach, settings)
    templates = FeatureSet(["ana.position ante.position", "new ana.position"])
    for last in [0] * 6 + [1] * 3 + [2]:
        graph = MentionGraph(table_of(graph_of(3)), gold=Gold(np.array([-1, 0, 1, last], np.int32)))
        features, arcs = (
            GraphFeatures(templates, PluginValues(graph, approach)),
            approach.extract_substructures(graph),
        )
        trainer.add(features, make_example(approach, arcs, Counter()))
    for step in range(3000):
        trainer.learn(step % 10, np.zeros(1, np.int64))
    scores = features.kernel(arcs, trainer.averaged(), [True]).score(
        arcs.anaphors, arcs.antecedents
    )
    assert softmax(scores[-3:, 0]) == pytest.approx([0.3, 0.6, 0.1], abs=0.02)


def test_the_command_trains_inspects_and_adapts(cli, dev_set):
    cli("train", "-backend", "loglinear", "-clusterer", "minimum_risk", "-dev", DEV)
    assert "loglinear" in cli("inspect", "model.npz") and plugcoref.inspect("model.npz").features
    model = plugcoref.load("model.npz")
    assert model.config["pipeline"]["decisions"]["calibration"] != [0.6, -0.5]
    assert f1(model, dev_set) > 60
    assert f1(plugcoref.train(documents=DEV, init=model), dev_set) > f1(model, dev_set)


def test_an_ensemble_may_mix_backends(tmp_path, dev_set):
    pytest.importorskip("torch")
    paths, document = [], dev_set[0].document
    for options in ({"backend": "loglinear"}, {}, NEURAL | {"mentions": "syntax", "n_iter": 1}):
        paths.append(tmp_path / f"{len(paths)}.npz")
        plugcoref.train("ranking", **options).save(paths[-1])

    def scores(model):
        explanation = model.explain(document)
        links = explanation.candidates(explanation.mentions[2])
        return np.array([link.score for link in sorted(links, key=repr)])

    own = [scores(plugcoref.load(path)) for path in paths]
    both = plugcoref.load(paths, encoder=ENCODER)
    assert scores(both) == pytest.approx((own[0] + own[1] / 15 + own[2]) / 3, abs=1e-4)
    assert all(link.probability for link in both.predict(document).annotation.links)
    with pytest.raises(PlugcorefError, match="unknown option 'encodr'"):
        plugcoref.load(paths, encodr=ENCODER)
