"""A backend of `fit` and `score`, and the matrix of features that it reads."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import COUNTING, DEV, EXAMPLES, TRAIN, contrary, contrary_f1, ranking

import plugcoref
from plugcoref import PlugcorefError

EXAMPLE = EXAMPLES / "sklearn_backend.py"


def examples_of(approach, corpus, **options):
    kept = []
    learner = SimpleNamespace(fit=lambda examples: kept.extend(examples) or {}, score=print)
    plugcoref.train(approach, corpus, backend=learner, **options)
    return kept


def test_the_matrix_has_the_features_that_the_perceptron_has(train_set):
    """Their weights, folded into the matrix's width, give the perceptron's own scores."""
    features = EXAMPLES / "pair_features.py"
    model = plugcoref.train("ranking", train_set[:1], features=features, n_iter=1)
    [example] = examples_of("ranking", train_set[:1], features=features)
    matrix, weights = example.arcs.matrix(), model._parts.pipeline.scorer.weights.array
    assert (matrix.format, matrix.shape) == ("csr", (len(example.arcs), 2**20))
    links = model.predict(train_set[0].document, k_best=100).annotation.candidates
    scores = {(link.anaphor, link.antecedent): link.score for link in links}
    expected = [scores[anaphor.mention, antecedent.mention] for anaphor, antecedent in example.arcs]
    errors = abs(matrix @ weights.reshape(4, -1).sum(axis=0) - expected)
    assert np.std(expected) > 1
    assert np.mean(errors < 1e-3) > 0.8  # the rest meet another weight in the narrower table


def test_any_arcs_of_a_graph_have_their_rows_of_its_matrix(train_set):
    def share(arcs):  # which depends on the arcs that it is given together
        return {"share": np.arange(len(arcs)) / len(arcs)}

    [example] = examples_of(ranking(arc_features=share), train_set[:1])
    rows = np.random.RandomState(0).permutation(len(example.arcs))[:50]
    assert (example.arcs[rows].matrix() != example.arcs.matrix()[rows]).nnz == 0
    assert example.arcs[:0].matrix().shape == (0, 2**20)


@pytest.mark.parametrize("approach", ["ranking", "closest", "pair"])
def test_an_example_has_one_value_an_arc(approach):
    [gold] = contrary(1, 0)
    [example] = examples_of(approach, [gold], mentions="gold")
    entity = {m: e.id for e in gold.annotation.entities for m in e.mentions}
    firsts = {e.mentions[0] for e in gold.annotation.entities}
    assert example.consistent.tolist() == [
        entity[a.mention] == entity[b.mention] if b.index else a.mention in firsts
        for a, b in example.arcs
    ]
    assert (example.targets <= example.consistent).all()
    assert ((example.costs == 0) == example.consistent).all()


def test_a_file_is_a_backend_for_every_command(cli):
    Path("mine.py").write_text(COUNTING)
    plugcoref.write("train.jsonl", contrary(16, 0))
    cli("train", "-backend", "mine.py", "-in", "train.jsonl", "-mentions", "gold")
    assert contrary_f1(plugcoref.load("model.npz", backend="mine.py")) > 95
    cli("train", "-backend", "mine.py", "-dev", DEV)
    words = "predict", "-model", "model.npz", "-in", DEV
    assert "pass -backend again" in cli(*words, "-out", "a.conllu", status=2)
    for jobs in (1, 2):
        cli(*words, "-backend", "mine.py", "-out", f"{jobs}.conllu", "-jobs", jobs)
    assert Path("1.conllu").read_bytes() == Path("2.conllu").read_bytes()
    cli("analyze", DEV, "1.conllu", "-model", "model.npz", "-backend", "mine.py", "-out", "a.html")
    compared = cli(
        "compare",
        "-approach",
        "ranking",
        "-backend",
        "mine.py",
        "-in",
        TRAIN,
        "-dev",
        DEV,
        "-seeds",
        1,
        "-json",
    )
    assert json.loads(compared)["approaches"][0]["conll"] == plugcoref.score(DEV, "1.conllu").conll


def test_a_learners_settings_are_flags_with_help_and_limits(cli, capsys):
    pytest.importorskip("sklearn")
    assert "ok: it fits" in cli("check", EXAMPLE)
    cli("train", "-backend", EXAMPLE, "-alpha", 0.01, "-random_seed", 4)
    config = plugcoref.load("model.npz", backend=EXAMPLE).config
    assert {"alpha": 0.01, "random_seed": 4}.items() < config["backend"]["settings"].items()
    assert "alpha is 0.0" in cli("train", "-backend", EXAMPLE, "-alpha", 0, status=2)
    assert "n_iter does not apply" in cli("train", "-backend", EXAMPLE, "-n_iter", 2, status=2)
    with pytest.raises(SystemExit):
        cli("train", "-backend", EXAMPLE, "-help")
    assert "the penalty on weights" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('return {"w": np', 'return {"it": object(), "w": np', "holds only arrays"),
        ("    return {", "    return 3, {", "must return a dict of arrays"),
        ('@ state["w"]', '@ state["w"] * np.nan', "returned NaN"),
        ('arcs.matrix() @ state["w"]', "np.zeros(3)", "must return values of shape"),
        ("    return arcs", '    state["w"] *= 2\n    return arcs', "read-only"),
        ('arcs.matrix() @ state["w"]', "arcs.graph.gold_entities", "gold coreference is not"),
        ('@ state["w"]', '@ -state["w"]', "Do higher scores"),
        ("def score(", "def predict(", "needs fit"),
    ],
)
def test_the_check_points_at_a_learners_mistake(old, new, cause, cli):
    assert old in COUNTING
    Path("mine.py").write_text(COUNTING.replace(old, new))
    message = cli("check", "mine.py", status=2)
    assert cause in message
    assert "error: mine.py" in message


def test_the_check_finds_what_a_learner_keeps_outside_its_state(cli):
    leaky = COUNTING.replace("    return {", "    global STATE\n    STATE = {").replace(
        "state[", "STATE["
    )
    Path("mine.py").write_text(leaky.replace("(every > 0)}", "(every > 0)}\n    return {}"))
    assert "keeps outside the state" in cli("check", "mine.py", status=2)


def test_features_in_a_backends_file_are_not_dropped_in_silence(cli):
    Path("mine.py").write_text(COUNTING + "pair_features = {'x': lambda a, b: 1}\n")
    cli("train", "-backend", "mine.py")
    assert "pair_features has no effect, since the file is not given as -features" in cli.stderr


def test_a_built_in_backends_model_takes_no_other(model_path):
    with pytest.raises(PlugcorefError, match="of the perceptron backend"):
        plugcoref.load(model_path, backend=EXAMPLE)
