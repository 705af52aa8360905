import csv
import json

import pytest
from helpers import DEV, annotated, predictions, shared
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import Link, Mention
from plugcoref.analysis.extraction import analyze

TEXT = ["We met Ann , a pilot .", "The woman waved and she left with Bob and him ."]
ANN, PILOT, WOMAN, SHE, BOB, HIM = (2, 2), (4, 5), (7, 8), (11, 11), (14, 14), (16, 16)
KEY = [annotated(TEXT, [[ANN, WOMAN, SHE], [BOB, HIM]])]


def arcs(errors):
    return [(error.anaphor.text, error.antecedent.text) for error in errors]


@pytest.mark.parametrize("system", ["ranking", "pair"])
def test_corts_recall_errors_are_what_muc_misses(system):
    key, response = shared("corpora/ontogum/dev.conll.gz"), shared(f"cort/{system}-dev.conll.gz")
    analysis = analyze(key, response, antecedents=shared(f"cort/{system}-dev.antecedents"))
    found, wanted, _, made = analysis.scores.counts("muc")
    assert len(analysis.errors.filter(kind="recall")) == wanted - found
    assert len(analysis.errors.filter(kind="precision")) >= made - found
    assert analysis.gain([]) == pytest.approx(0)
    assert analysis.scores.conll + analysis.gain(analysis.errors) > 99


labels = st.lists(st.integers(-1, 2), min_size=9, max_size=9)


@given(labels, labels, st.sampled_from(["closest", "type", "accessibility"]))
def test_errors_number_what_muc_misses_and_mending_all_gives_100(key, response, strategy):
    def side(own):
        clusters = ([(at, at) for at in range(9) if own[at] == label] for label in range(3))
        return [
            annotated(["Al he cats it Bo she dogs they Cy"], [c for c in clusters if len(c) > 1])
        ]

    analysis = analyze(side(key), side(response), recall=strategy, precision=strategy)
    found, wanted, _, made = analysis.scores.counts("muc")
    counts = [len(analysis.errors.filter(kind=kind)) for kind in ("recall", "precision")]
    assert counts == [wanted - found, made - found]
    assert analysis.scores.conll + analysis.gain(analysis.errors) == pytest.approx(
        100 * bool(wanted)
    )


@pytest.mark.parametrize(
    ("strategy", "antecedent"),
    [
        ("closest", "The woman"),
        ("type", "The woman"),
        ("accessibility", "Ann"),
        (lambda _, c: c[-1], "Ann"),
    ],
)
def test_the_strategy_chooses_the_arc(strategy, antecedent):
    response = [annotated(TEXT, [[ANN, WOMAN], [BOB, HIM]])]
    assert arcs(analyze(KEY, response, recall=strategy).errors) == [("she", antecedent)]


def test_precision_errors_are_the_systems_own_decisions(tmp_path):
    response = annotated(TEXT, [[ANN, WOMAN, SHE, HIM]])
    assert arcs(analyze(KEY, [response]).errors.filter(kind="precision")) == [("him", "she")]
    links = tuple(Link(Mention.span(*anaphor), Mention.span(*ANN)) for anaphor in (WOMAN, SHE, HIM))
    decided = response._replace(
        annotation=plugcoref.Annotation(response.annotation.entities, links=links)
    )
    plugcoref.write_antecedents(tmp_path / "ante", [decided])
    assert (tmp_path / "ante").read_text().endswith("(d); part 000\t(16, 16)\t(2, 2)\n")
    errors = analyze(KEY, [response], antecedents=tmp_path / "ante").errors
    assert arcs(errors.filter(kind="precision", cause="linking")) == [("him", "Ann")]


def test_a_mention_found_as_a_singleton_is_a_linking_error():
    response = [annotated(TEXT, [[ANN, WOMAN], [SHE]])]
    errors = analyze(KEY, response, singletons="drop").errors
    assert [(e.anaphor.text, e.cause) for e in errors] == [("she", "linking"), ("him", "detection")]


def test_errors_compare_across_systems():
    a, b = (
        analyze(KEY, [annotated(TEXT, c)]).errors
        for c in ([[ANN, WOMAN]], [[ANN, PILOT, WOMAN, SHE]])
    )
    assert arcs(a & b) == [("him", "Bob")]
    assert arcs(a - b) == [("she", "The woman")]
    assert arcs(b - a) == [("a pilot", "Ann")]
    assert {key: len(own) for key, own in (a | b).categorize("kind").items()} == {
        "recall": 2,
        "precision": 1,
    }


def test_exports_keep_text_as_text(tmp_path):
    words = ["=1+1 <b>$x$"]
    errors = analyze([annotated(words, [[(0, 0), (1, 1)]])], [annotated(words, [])]).errors
    errors.to_csv(tmp_path / "a.csv")
    [row] = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["antecedent"] == "'=1+1"
    errors.to_json(tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text())[0]["antecedent"] == "=1+1"
    assert "&lt;b&gt;" in errors._repr_html_()
    pytest.importorskip("matplotlib").use("agg")
    assert [bar.get_width() for bar in errors.plot().patches] == [1, 0]


def test_the_command_prints_json(cli, model_path, dev_set):
    plugcoref.write("a.conllu", predictions(plugcoref.load(model_path), dev_set))
    mine, perfect = json.loads(cli("analyze", DEV, "a.conllu", DEV, "-json"))["systems"]
    assert mine["recall_errors"] + mine["precision_errors"] == len(mine["errors"]) > 0
    assert perfect["errors"] == []
    assert "one -ante file for each" in cli(
        "analyze", DEV, "a.conllu", "-json", "-ante", "a", "b", status=2
    )
