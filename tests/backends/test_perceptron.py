"""The kernel against a perceptron in plain Python, which shares only the parsed templates."""

import gc
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import contrary, contrary_f1, f1, predictions, shared

import plugcoref
from plugcoref.backends.perceptron.trainer import Trainer
from plugcoref.corpus import ROOT
from plugcoref.corpus.editing import without_syntax
from plugcoref.features.templates import OUTCOMES
from plugcoref.pipeline.loading import LoadOptions
from plugcoref.search.approach import linking_labels
from plugcoref.training.data import TrainingSet
from plugcoref.training.plan import plan_training
from plugcoref.util.progress import Progress

WORD = 0xFFFFFFFF


def mix(h):
    h &= WORD
    h = (h ^ h >> 16) * 0x85EBCA6B & WORD
    h = (h ^ h >> 13) * 0xC2B2AE35 & WORD
    return h ^ h >> 16


def spelt(value):
    return "" if value is None else str(value)


def hashed(value):
    h = 2166136261
    for character in spelt(value):
        h = (h ^ ord(character)) * 16777619 & WORD
    return mix(h) or 1 if spelt(value) else 0


def outcome(atom, anaphor, antecedent):
    a, b = getattr(anaphor, atom.left), getattr(antecedent, atom.right)
    if atom.kind == "same":
        return "unknown" if not (spelt(a) and spelt(b)) else "yes" if spelt(a) == spelt(b) else "no"
    if atom.kind == "distance":
        limits = (0, 1, 2, 3, 4, 6, 9, 14, 22, 35, 63, 127, 255)
        return "negative" if a < b else OUTCOMES["distance"][sum(a - b > n for n in limits)]
    if atom.kind == "nesting":
        inside = antecedent.start <= anaphor.start and anaphor.end <= antecedent.end
        around = anaphor.start <= antecedent.start and antecedent.end <= anaphor.end
        return OUTCOMES["nesting"][inside + 2 * around]
    a, b = (({v} if isinstance(v, str) else set(v)) - {""} for v in (a, b))
    if not a & b:
        return OUTCOMES["overlap"][bool(b) + 2 * bool(a)]
    return OUTCOMES["overlap"][4 + (a <= b) + 2 * (b <= a)]


def features(templates, anaphor, antecedent):
    """For each template that applies: its seed if it may be dropped, and its place."""

    def value(atom):
        if atom.kind in OUTCOMES:
            return outcome(atom, anaphor, antecedent)
        return getattr(anaphor if atom.kind == "ana" else antecedent, atom.left)

    for template in templates:
        if template.new != antecedent.is_dummy():
            continue
        if not all(spelt(value(atom)) in values for atom, values in template.conditions):
            continue
        seed, place, stride = hashed(template.text), 0, 1
        for side, offset in (("ana", 1), ("ante", 5)):
            h, own = seed + offset, [atom for atom in template.atoms if atom.kind == side]
            for atom in own:
                h = mix(h + hashed(value(atom)))
            place += h if own or side == "ana" else 0
        for atom in (atom for atom in template.atoms if atom.kind in OUTCOMES):
            place += stride * OUTCOMES[atom.kind].index(value(atom))
            stride *= len(OUTCOMES[atom.kind])
        kinds = {atom.kind for atom in [*template.atoms, *(a for a, _ in template.conditions)]}
        yield None if kinds == {"ante"} else seed, place % 2**22


def plain_perceptron(approach, examples, templates, schedule, cost_scaling, dropout):
    """Returns the mean of the weights after each step."""
    weights, history = defaultdict(float), []
    cached = [[list(features(templates, *arc)) for arc in example.arcs] for example in examples]
    for at, substructure in ((at, s) for at, order in schedule for s in order):
        example, step = examples[at], len(history)
        start, end = example.arcs.offsets[substructure : substructure + 2]
        active = [
            [
                place
                for seed, place in own
                if seed is None or mix(seed + step) >= int(dropout * 2**32)
            ]
            for own in cached[at][start:end]
        ]
        links = np.array(linking_labels(approach))
        scores = np.outer([sum(weights[place] for place in own) for own in active], links)
        scores += example.costs[start:end] * cost_scaling
        arcs = example.arcs[start:end]
        predicted = approach.decode(arcs, scores)
        gold = approach.decode(arcs, np.where(example.targets[start:end], scores, -np.inf))
        change = Counter()
        if not example.consistent[start:end].ravel()[predicted].all():
            for positions, delta in ((gold, 1), (predicted, -1)):
                for row, label in (divmod(position, len(links)) for position in positions):
                    for place in active[row] if links[label] else ():
                        change[place] += delta
        for place, delta in change.items():
            weights[place] += delta
        history.append(change)
    mean = np.zeros(2**22)
    for step, change in enumerate(history):
        for place, delta in change.items():
            mean[place] += delta * (len(history) - step) / len(history)
    return mean


def trainer_of(name, corpus, dropout):
    """A trainer with its examples, and its templates."""
    options = {"cost_scaling": 8, "dropout": dropout, "random_seed": 1}
    plan = plan_training(LoadOptions(None, {"approach": name}, options), corpus, {}, Progress())
    data = TrainingSet(plan)
    trainer = Trainer(data.approach, plan.settings)
    for example in data.examples():
        trainer.add(example.features, example.by_label)
    return trainer, data.features.program.templates


@pytest.mark.parametrize(
    ("name", "dropout"),
    [("ranking", 0), ("ranking", 0.35), ("closest", 0), ("tree", 0.2), ("pair", 0)],
)
def test_the_kernel_learns_the_weights_of_plain_python(name, dropout, train_set):
    trainer, templates = trainer_of(name, train_set[:2], dropout)
    schedule = [*trainer.schedule(), *trainer.schedule()]
    assert sum(trainer.learn(*run) for run in schedule) > 1
    expected = plain_perceptron(trainer.approach, trainer.examples, templates, schedule, 8, dropout)
    np.testing.assert_allclose(trainer.averaged().array, expected, atol=1e-4)


def test_a_python_decoder_learns_what_the_built_in_one_does():
    plugin = plugcoref.Approach(
        extract_substructures=lambda doc: [
            list(own) for own in doc.candidate_arcs().substructures()
        ],
        decode=lambda arcs, scores: [scores.argmax()],
    )
    ours, theirs = (
        plugcoref.train(own)._parts.pipeline.scorer.weights.array for own in ("ranking", plugin)
    )
    assert ours.any()
    assert np.array_equal(ours, theirs)


def test_one_seed_gives_one_file_and_another_seed_another(cli, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("train", "-out", name, "-random_seed", seed)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    a, c = (plugcoref.load(name)._parts.pipeline.scorer.weights.array for name in "ac")
    assert not np.array_equal(a, c)


def test_named_features_add_up_to_the_score(model_path, dev_set):
    explanation = plugcoref.load(model_path).explain(dev_set[0].document)
    candidates = explanation.candidates(explanation.mentions[9])
    totals = [sum(weights.values()) for weights in explanation.features(candidates)]
    assert totals == pytest.approx([link.score for link in candidates], abs=1e-3)
    assert totals == pytest.approx(sorted(totals, reverse=True), abs=1e-3)


@pytest.mark.parametrize("name", ["pair", "ranking", "closest", "tree", "entity", "easy-first"])
def test_each_approach_resolves_new_text_and_survives_saving(name, dev_set, tmp_path):
    model = plugcoref.train(name)
    model.save(tmp_path / "model")
    assert predictions(plugcoref.load(tmp_path / "model"), dev_set) == predictions(model, dev_set)
    assert f1(model, dev_set) > 70
    assert contrary_f1(plugcoref.train(name, contrary(64, 0), mentions="gold")) > 95


@pytest.mark.parametrize(
    "name", ["ontogum/dev.conll.gz", "no_narc/dev.conllu.gz", "es_ancora/dev.conllu.gz"]
)
def test_real_syntax_gives_mentions_and_a_model(name):
    corpus = list(plugcoref.read(shared(f"corpora/{name}")))
    model = plugcoref.train("ranking", corpus[1::2])
    counts = model.config["origin"]["data"]["counts"]
    assert counts["coreferent mentions found"] > 0.85 * counts["coreferent mentions"]
    assert model.config["scheme"]["first_word_heads"] == name.startswith("no_narc")
    assert f1(model, corpus[::2]) > 40


@pytest.mark.parametrize("mentions", ["syntax", "gold"])
def test_other_processes_prepare_the_same_model(mentions, cli, monkeypatch):
    cli("train", "-mentions", mentions, "-out", "alone")
    monkeypatch.setattr("plugcoref.training.data.find", None)
    cli("train", "-mentions", mentions, "-out", "helped", "-jobs", 2)
    assert Path("alone").read_bytes() == Path("helped").read_bytes()


def test_other_processes_leave_errors_and_say_when_they_cannot_help(train_set):
    bare = [gold._replace(document=without_syntax(gold.document)) for gold in train_set]
    with pytest.raises(
        plugcoref.PlugcorefError, match=r"sample-train.conllu, line \d+: .* no dependency"
    ):
        plugcoref.train("ranking", bare, jobs=2)
    for options in ({"approach": "multigraph"}, {"scope": "corpus", "n_iter": 1}):
        with pytest.warns(plugcoref.PlugcorefWarning, match="jobs has no effect"):
            plugcoref.train(jobs=2, **options)


def test_prediction_leaves_the_cycle_collector_as_it_was(model_path, dev_set):
    model = plugcoref.load(model_path)
    for switch, state in ((gc.disable, False), (gc.enable, True)):
        switch()
        model.predict(dev_set[0].document)
        assert gc.isenabled() == state


def test_a_substructure_that_was_never_wrong_has_a_turn_every_third_epoch(train_set):
    trainer, _ = trainer_of("ranking", train_set[:1], 0)
    everything = set(trainer.examples[0].learnable)
    first = [place for _, order in trainer.schedule() for place in order]
    assert set(first) == everything
    wrong = {place for place in first if trainer.learn(0, np.array([place]))}
    turns = Counter(place for _ in range(3) for _, order in trainer.schedule() for place in order)
    assert wrong < everything
    assert turns == {place: 3 if place in wrong else 1 for place in everything}


def test_mentions_have_gaps_if_the_training_corpus_has(tmp_path):
    words = ["A", "man", "came", "who", "sang", "and", "he", "left"]
    document = plugcoref.Document.from_sentences([words])
    document = replace(
        document,
        upos=("DET", "NOUN", "VERB", "PRON", "VERB", "CCONJ", "PRON", "VERB"),
        heads=(1, 2, ROOT, 4, 1, 7, 7, 2),
        deprels=("det", "nsubj", "root", "nsubj", "acl", "cc", "nsubj", "conj"),
    )
    for nodes in ((0, 1, 3, 4), (0, 1, 2, 3, 4)):
        mentions = plugcoref.Mention(nodes, 1), plugcoref.Mention((6,), 6)
        key = plugcoref.Annotation((plugcoref.Entity("e1", mentions),))
        plugcoref.train("ranking", [plugcoref.Annotated(document, key)]).save(tmp_path / "m.npz")
        result = plugcoref.load(tmp_path / "m.npz").predict(document, singletons=True)
        assert mentions[0] in result.annotation.mentions
