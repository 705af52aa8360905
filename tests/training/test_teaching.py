"""A student learns from a teacher's labels of text that nobody has annotated."""

import math
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import DEV, NEURAL, TRAIN, f1
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import Annotated, Annotation, Document, Link, PlugcorefError, PlugcorefWarning
from plugcoref.api.teacher import Teacher
from plugcoref.corpus.annotation import as_prediction
from plugcoref.corpus.document import raw_document
from plugcoref.corpus.passages import passage, passage_ranges
from plugcoref.syntax.spelling import running_text
from plugcoref.text.preparing import TextPreparer

LABELLED = "documents labelled by a model"


def counts(model):
    return model.config["origin"]["data"]["counts"]


def documents(corpus):
    return [gold.document for gold in corpus]


def test_a_student_gains_from_its_teacher(train_set, dev_set, model_path):
    alone = plugcoref.train("ranking", train_set[:1])
    texts = documents(train_set[1:])
    taught = plugcoref.train("ranking", train_set[:1], teacher=model_path, unlabelled=texts)
    assert f1(taught, dev_set) > f1(alone, dev_set) + 3
    assert counts(taught)[LABELLED] == len(texts) == counts(taught)["documents"] - 1


def test_the_annotation_of_the_unlabelled_files_is_not_read(train_set, model_path, tmp_path):
    for name, texts in (("a", TRAIN), ("b", documents(train_set))):
        plugcoref.train("ranking", teacher=model_path, unlabelled=texts).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert counts(plugcoref.load(tmp_path / "a"))["documents"] == len(train_set)


def test_labels_are_made_once_for_a_teacher(train_set, model_path, monkeypatch, tmp_path):
    monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path))
    asked, predicted = [], Teacher._predicted
    monkeypatch.setattr(
        Teacher, "_predicted", lambda *given: asked.append(len(given[1])) or predicted(*given)
    )
    texts = documents(train_set[:3])
    first, again, other = (
        list(Teacher("t", model).labelled(texts, "default", None))
        for model in (*map(plugcoref.load, [model_path] * 2), plugcoref.train("lemma"))
    )
    assert asked == [3, 0, 3] and first == again != other
    totals = Counter()
    for link in first[0].annotation.candidates:
        totals[link.anaphor] += link.probability
    assert list(totals.values()) == pytest.approx([1] * len(totals), abs=0.02) and totals


def test_dev_text_is_left_out_however_it_is_split(train_set, dev_set, text_model_path):
    texts = [raw_document(running_text(g.document).text, "raw") for g in (dev_set[0], train_set[0])]
    with pytest.warns(PlugcorefWarning, match="'raw' is left out, since it is a dev document"):
        options = {"teacher": text_model_path, "unlabelled": texts, "mentions": "gold"}
        student = plugcoref.train("ranking", train_set[1:3], dev=DEV, **options)
    assert counts(student)[LABELLED] == 1


def test_the_command_teaches_a_network_from_raw_text(cli, train_set, text_model_path, tmp_path):
    (tmp_path / "texts").mkdir()
    for at, gold in enumerate(train_set[:4]):
        (tmp_path / f"texts/{at}.txt").write_text(running_text(gold.document).text)
    corpora = ("-in", f"a={TRAIN}", f"b={DEV}", "-unlabelled", f"b={tmp_path / 'texts'}")
    models = ("-init", text_model_path, "-teacher", text_model_path, "-out", tmp_path / "s.npz")
    cli("train", *corpora, *models, "-n_iter", 1)
    assert counts(plugcoref.load(tmp_path / "s.npz"))[LABELLED] == 4


def test_a_network_learns_from_a_teacher_alone(train_set, dev_set, model_path):
    pytest.importorskip("torch")
    student = plugcoref.train("ranking", teacher=model_path, unlabelled=TRAIN, **NEURAL, n_iter=12)
    assert f1(student, dev_set) > 30


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"unlabelled": None}, "teacher and unlabelled go together"),
        ({"unlabelled": {"other": TRAIN}}, "'other' join no corpus; there is default"),
        ({"unlabelled": []}, "the unlabelled input has no text"),
        ({"unlabelled": "nowhere.txt"}, "nowhere.txt: cannot read it"),
        ({"unlabelled": TRAIN, "scope": "corpus"}, "the scope must be document"),
    ],
)
def test_mistakes_are_named(options, cause, model_path):
    with pytest.raises(PlugcorefError, match=cause):
        plugcoref.train("ranking", TRAIN, teacher=model_path, **options)


@given(st.lists(st.integers(1, 30), max_size=30), st.integers(1, 100))
def test_passages_hold_each_sentence_once(lengths, size):
    document = Document.from_sentences([[f"w{at}"] * n for at, n in enumerate(lengths)])
    document = replace(document, paragraph_starts=document.sentence_starts[::3])
    parts = [passage(document, nodes) for nodes in passage_ranges(document, size)]
    assert [len(nodes) for part in parts for nodes in part.sentences] == lengths
    assert tuple(word for part in parts for word in part.words) == document.words


def test_a_passage_of_raw_text_is_spelt_as_it_was():
    pytest.importorskip("spacy")
    paragraphs = ["Ann didn't go.", 'She said "no" (twice).', "Bob's dog did."]
    document = TextPreparer(None, "en").document("\n\n".join(paragraphs))
    parts = [passage(document, nodes) for nodes in passage_ranges(document, 6)]
    assert [part.text for part in parts] == [running_text(p).text for p in parts] == paragraphs


def test_the_soft_loss_is_the_cross_entropy_of_entities():
    torch = pytest.importorskip("torch")
    from plugcoref.backends.neural.training.distillation import entity_cross_entropy

    key = Annotation.from_clusters([[(0, 0), (2, 2), (3, 3)], [(1, 1)]])
    gold = Annotated(Document.from_sentences([["Ann", "Bea", "she", "her"]]), key)
    seen = []

    def fit(examples):
        seen.extend(examples)
        return {}

    learner = SimpleNamespace(fit=fit, score=lambda state, arcs: np.zeros(len(arcs)))
    plugcoref.train("ranking", [gold], backend=learner, mentions="gold")
    example, (ann, bea, she, her) = seen[0].by_label, key.mentions
    scores = torch.randn(len(example.arcs), 1, generator=torch.Generator().manual_seed(0))
    arcs = zip(example.arcs.anaphors, example.arcs.antecedents, scores.exp().ravel(), strict=True)
    odds = {to: float(own) for at, to, own in arcs if at == 4}
    beliefs = ((ann, 0.1), (she, 0.5), (bea, 0.3), (None, 0.1))
    loss = entity_cross_entropy(example, scores, [Link(her, m, None, p) for m, p in beliefs])
    shares = ((0.6, odds[1] + odds[3]), (0.3, odds[2]), (0.1, odds[0]))
    expected = -sum(p * math.log(own / sum(odds.values())) for p, own in shares)
    assert float(loss) == pytest.approx(expected, rel=1e-4)


def test_gold_is_repeated_to_be_a_quarter_of_an_epoch(train_set, monkeypatch):
    pytest.importorskip("torch")
    from plugcoref.backends.neural.training.learner import CorefLearner

    seen, forward = Counter(), CorefLearner.forward

    def counted(learner, step):
        seen.update(item.gold.document.id for items in step.graphs for item in items)
        return forward(learner, step)

    monkeypatch.setattr(CorefLearner, "forward", counted)
    document, key = train_set[0]
    taught = [Annotated(replace(document, id=str(at)), as_prediction(key)) for at in range(6)]
    plugcoref.train("ranking", [train_set[0], *taught], **NEURAL, n_iter=1)
    assert seen == {document.id: 2, **dict.fromkeys("012345", 1)}
