"""`make_network`, `loss`, and the network's sizes."""

import numpy as np
import pytest
from helpers import EXAMPLES, NEURAL, contrary, contrary_f1, plugin_file, ranking

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning

torch = pytest.importorskip("torch")
EXAMPLE = EXAMPLES / "bilinear_network.py"


def train(approach, **options):
    return plugcoref.train(
        approach, contrary(16, 0), **NEURAL | {"mentions": "gold", "n_iter": 8} | options
    )


class Perceptron(torch.nn.Module):
    def __init__(self, width, labels=1):
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(3 * width, 64), torch.nn.ReLU(), torch.nn.Linear(64, labels)
        )

    def forward(self, anaphors, antecedents, pairs):
        return self.layers(torch.cat([anaphors, antecedents, pairs], dim=1)).squeeze(1)


def test_the_example_learns_and_is_stored(cli):
    assert "the loss is a scalar" in cli("check", EXAMPLE)
    train(EXAMPLE).save("model.npz")
    assert contrary_f1(plugcoref.load("model.npz", approach=EXAMPLE)) > 95
    with pytest.raises(PlugcorefError, match="trained with make_network"):
        plugcoref.load("model.npz", approach="ranking")
    with pytest.raises(PlugcorefError, match="makes another network"):
        plugcoref.load("model.npz", approach=ranking(make_network=Perceptron))


def test_two_models_of_one_module_do_not_share_its_weights():
    module = Perceptron(NEURAL["width"])
    first = train(ranking(make_network=lambda width: module))
    train(ranking(make_network=lambda width: module, loss=lambda s, a, right: s[right].sum()))
    assert contrary_f1(first) > 95


@pytest.mark.parametrize("labels", [1, 2])
def test_a_network_scores_labelled_arcs_by_one_column_or_by_all(labels):
    approach = ranking(
        extract_substructures=lambda doc: doc.candidate_arcs(dummy=False).by_arc(),
        decode=plugcoref.decoders.best_label,
        labels=("+", "-"),
        make_network=lambda width: Perceptron(width, labels),
    )
    assert contrary_f1(train(approach)) > 95


def test_the_loss_is_what_is_learnt_from():
    def loss(sign):
        def own(scores, arcs, consistent):
            assert scores.shape == consistent.shape == (len(arcs),)
            return torch.nn.functional.softplus(
                sign * torch.where(consistent, -scores, scores)
            ).sum()

        return own

    assert contrary_f1(train(ranking(loss=loss(1)))) > 95
    assert contrary_f1(train(ranking(loss=loss(-1)))) < 75
    with pytest.warns(PlugcorefWarning, match="loss has no effect, since -loss"):
        assert contrary_f1(train(ranking(loss=loss(-1)), loss="marginal")) > 95


def test_the_hooks_are_not_passed_over_in_silence_on_the_perceptron():
    with pytest.warns(PlugcorefWarning) as caught:
        plugcoref.train(EXAMPLE, n_iter=1)
    assert [str(own.message).split(": ")[1] for own in caught] == [
        f"{hook} has no effect on the perceptron backend" for hook in ("make_network", "loss")
    ]


NETWORK = """
import torch
class Mine(torch.nn.Module):
    def forward(self, anaphors, antecedents, pairs):
        return SCORES
make_network = lambda width: Mine()
"""


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        (NETWORK.replace("SCORES", "anaphors * antecedents"), 7, "must return a tensor of shape"),
        (NETWORK.replace("SCORES", "anaphors @ pairs"), 8, "RuntimeError"),
        (NETWORK.replace("SCORES", "anaphors[:, 0] * np.nan"), 7, "returned NaN"),
        (NETWORK.replace("SCORES", "anaphors[:, 0].detach()"), 7, "no gradient"),
        ("make_network = lambda width: width", 5, "must return a torch Module"),
        ("loss = lambda scores, arcs, consistent: scores", 5, "must return a scalar tensor"),
        ("loss = lambda scores, arcs, consistent: scores.sum() * np.nan", 5, "returned nan"),
        ("loss = lambda scores, arcs, consistent: scores.sum().detach()", 5, "no gradient"),
    ],
    ids=lambda value: value if len(str(value)) < 35 else "",
)
def test_a_mistake_is_named_in_training_and_in_the_check(source, line, cause, cli):
    with pytest.raises(PlugcorefError, match=cause) as caught:
        train(plugin_file(source), n_iter=1)
    assert (caught.value.path, caught.value.line) == ("mine.py", line)
    assert cause in cli("check", "mine.py", status=2)


def test_the_sizes_are_settings_that_the_model_keeps(tmp_path):
    sizes = {"width": 12, "pair_width": 7, "product_width": 5, "coarse_width": 3}
    train("ranking", n_iter=1, coarse_kept=1, coarse_reach=900, **sizes).save(
        path := tmp_path / "m"
    )
    with np.load(path) as arrays:
        shapes = [arrays[f"backend/ranker.{name}.weight"].shape for name in ("product", "coarse")]
    assert shapes == [(7, 5), (6, 12)]
    words = [f"w{at}" for at in range(60)]
    explanation = plugcoref.load(path).explain(words, mentions=[(at, at) for at in range(60)])
    assert len(explanation.candidates(explanation.mentions[-1])) in (
        9,
        10,
    )  # 8 nearest and the dummy
