"""Backends and finders that are written against the public protocols alone."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from helpers import DEV, EXAMPLES, TRAIN, chains, contrary, contrary_f1, f1, predictions

import plugcoref
from plugcoref import PlugcorefError

EXAMPLE = EXAMPLES / "softmax_backend.py"
FINDER = """
from dataclasses import dataclass
from plugcoref import DocumentMentions, Mention, MentionFinder, State, TrainedFinder

@dataclass(frozen=True)
class Config:
    words: list[str]

class Memorised(MentionFinder):
    def __init__(self, config):
        self.config = config

    def find(self, syntax, options):
        words = enumerate(syntax.document.words)
        found = [Mention((at,), at) for at, word in words if word in self.config.words]
        return DocumentMentions(syntax.document, syntax, found)

    def state(self):
        return State(self.config)

def fit(data, settings):
    golds = [gold for corpus in data.documents().values() for gold in corpus]
    heads = {d.words[m.head] for d, annotation in golds for m in annotation.mentions}
    return TrainedFinder(Memorised(Config(sorted(heads))))

def load(state, settings):
    return Memorised(state.config)
"""


def test_the_example_learns_and_an_untrained_one_does_not():
    options = {"documents": contrary(40, 0), "backend": EXAMPLE, "mentions": "gold"}
    assert contrary_f1(plugcoref.train(**options)) > 90
    assert contrary_f1(plugcoref.train(rate=0, **options)) < 70


def test_its_epochs_are_scored_on_dev_recorded_and_can_be_stopped(cli, dev_set):
    cli("train", "-backend", EXAMPLE, "-in", TRAIN, "-dev", DEV, "-n_iter", 2)
    assert "Epoch 2/2: loss" in cli.stderr
    model = plugcoref.load("model.npz", backend=EXAMPLE)
    first, second = model.history
    assert second.loss < first.loss
    assert second.dev == pytest.approx(f1(model, dev_set))

    def stop(epoch):
        raise StopIteration

    assert len(plugcoref.train(backend=EXAMPLE, callback=stop).history) == 1


def test_it_trains_an_approach_that_builds_entities(dev_set):
    assert f1(plugcoref.train("entity", backend=EXAMPLE, n_iter=2), dev_set) > 70


def test_examples_can_be_gone_through_again_but_documents_come_first():
    class Twice:
        def fit(self, data, settings):
            assert list(data.examples()) == list(data.examples()) != []
            data.documents()

        def load(self, state, approach, settings): ...

    with pytest.raises(PlugcorefError, match=r"call documents\(\) before examples"):
        plugcoref.train(backend=Twice)


def test_a_typed_config_comes_back_from_the_file(tmp_path):
    @dataclass(frozen=True)
    class Config:
        bias: float

    class Constant(plugcoref.ArcScorer):
        def __init__(self, config):
            self.config = config

        def bind(self, features, mentions):
            return self

        def score(self, arcs):
            return np.where(arcs.antecedents > 0, self.config.bias, 0)

        def state(self):
            return plugcoref.State(self.config)

    class Backend:
        def fit(self, data, settings):
            return plugcoref.Trained(Constant(Config(2.5)))

        def load(self, state, approach, settings):
            assert state.config == Config(2.5)
            return plugcoref.Trained(Constant(state.config))

    Backend.Config = Config
    plugcoref.train(backend=Backend).save(tmp_path / "m")
    model = plugcoref.load(tmp_path / "m", backend=Backend)
    assert model.predict(["a", "b"], mentions=[(0, 0), (1, 1)]).annotation.links[0].score == 2.5


def test_the_check_passes_the_example(cli):
    assert "ok: its model predicts the same once it is saved" in cli("check", EXAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    return trained\n", "    return weights\n", "must return plugcoref.Trained"),
        ("LinearScorer(ArcScorer)", "LinearScorer", "subclass of plugcoref.ArcScorer"),
        ("State(None, {", "State(3, {", "must return plugcoref.State(None, arrays)"),
        ('"weights": self.weights}', '"weights": self}', "a model file holds only arrays"),
        ("@ self.weights", "@ self.weights[:, None][:, [0, 0]]", "must return values of shape"),
        ("weights -= ", "weights += 0 * ", "on its own training data"),
        ('state.arrays["weights"]', '-state.arrays["weights"]', "once it is saved and loaded"),
        ('state.arrays["weights"]', 'state.arrays["w"]', "KeyError"),
    ],
    ids=lambda value: value[:14],
)
def test_the_check_points_at_a_backends_mistake(cli, old, new, cause):
    assert old in EXAMPLE.read_text()
    Path("mine.py").write_text(EXAMPLE.read_text().replace(old, new).replace("=5,", "=2,"))
    message = cli("check", "mine.py", status=2)
    assert "mine.py, line" in message
    assert cause in message


def test_a_finder_of_ones_own_is_trained_stored_and_checked(cli, dev_set):
    Path("finder.py").write_text(FINDER)
    model = plugcoref.train(mentions="finder.py", n_iter=2)
    model.save("m.npz")
    again = plugcoref.load("m.npz", mentions="finder.py")
    results = [predictions(each, dev_set) for each in (model, again)]
    assert list(map(chains, results[0])) == list(map(chains, results[1]))
    assert {len(m.nodes) for result in results[0] for m in result.annotation.mentions} == {1}
    with pytest.raises(PlugcorefError, match="pass -mentions again"):
        plugcoref.load("m.npz")
    assert "ok: it fits" in cli("check", "finder.py")


def test_a_command_is_checked_as_one(cli):
    assert "ok: its flags" in cli("check", "analyze")
    Path("mine.py").write_text("def add_arguments(parser): pass")
    assert "a command needs run(args)" in cli("check", "mine.py", status=2)


def test_a_perceptron_has_a_scheme_for_each_corpus(train_set):
    corpora = {"every": contrary(4, 0), "linked": train_set[:2]}
    model = plugcoref.train(documents=corpora, mentions="gold", n_iter=1)
    found = {
        name: len(model.predict(["Hi"], mentions=[(0, 0)], scheme=name).annotation.entities)
        for name in corpora
    }
    assert found == {"every": 1, "linked": 0}
