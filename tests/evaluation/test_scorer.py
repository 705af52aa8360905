import json
from itertools import permutations

import pytest
from helpers import DEV, SHARED, annotated, shared
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning

EXPECTED = SHARED / "scorer-cases" / "expected.jsonl"
CASES = list(map(json.loads, EXPECTED.read_text().splitlines())) if EXPECTED.exists() else [None]
TEXT = ["a b c d e f g h"]


@pytest.mark.filterwarnings("ignore::plugcoref.PlugcorefWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda c: c and f"{c['response']}-{c['match']}")
def test_agrees_with_the_official_scorers(case):
    folder = shared("scorer-cases")
    protocol = {name: case.get(name) for name in ("match", "singletons", "zeros")}
    scores = plugcoref.score(folder / case["key"], folder / case["response"], **protocol).to_dict()
    for metric, expected in case["expected"].items():
        assert scores[metric] == pytest.approx(expected, abs=0.02), metric


def clusterings():
    def grouped(labels):
        return [[(at, at) for at, own in enumerate(labels) if own == label] for label in range(4)]

    return st.lists(st.integers(-1, 3), min_size=8, max_size=8).map(grouped)


@given(clusterings(), clusterings())
def test_ceaf_finds_the_best_of_all_alignments(key, response):
    scores = plugcoref.score([annotated(TEXT, key)], [annotated(TEXT, response)])
    pairings = [list(zip(key, order, strict=True)) for order in permutations(response)]
    shared_counts = [[(len({*a} & {*b}), len(a) + len(b)) for a, b in own] for own in pairings]
    assert scores.counts("ceafm")[0] == max(sum(n for n, _ in own) for own in shared_counts)
    best = max(sum(2 * n / size for n, size in own if n) for own in shared_counts)
    assert scores.counts("ceafe")[0] == pytest.approx(best)
    sides = ({m: at for at, own in enumerate(side) for m in own} for side in (key, response))
    assert plugcoref.conll_f1(*sides) == pytest.approx(scores.conll)


def test_pradhans_worked_example():
    spans = {letter: (at, at) for at, letter in enumerate("abcdefghi")}
    key, response = (
        [annotated([" ".join(spans)], [map(spans.get, entity) for entity in side.split()])]
        for side in ("abc defg", "ab cd fghi")
    )
    scores = plugcoref.score(key, response)
    assert scores["muc"] == pytest.approx((40, 40, 40))
    assert scores["bcub"][:2] == pytest.approx((100 * 35 / 84, 50))
    assert scores["ceafe"][:2] == pytest.approx((65, 130 / 3))


def test_nothing_scores_zero(cli, tmp_path):
    (tmp_path / "empty.conll").touch()
    assert json.loads(cli("score", "empty.conll", "empty.conll", "-json"))["conll"] == 0
    assert json.loads(cli("score", DEV, "empty.conll", "-json"))["conll"] == 0
    assert plugcoref.score([annotated(TEXT, [])], [annotated(TEXT, [])]).conll == 0


def test_json_has_every_metric_and_the_formats_protocol(cli):
    result = json.loads(cli("score", DEV, DEV, "--json", "-documents", "-interval"))
    for name in ("muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mor", "mentions"):
        assert result[name] == {"recall": 100, "precision": 100, "f1": 100}
    assert (result["protocol"]["match"], result["protocol"]["singletons"]) == ("head", "drop")
    assert len(result["documents"]) == 4
    assert result["intervals"]["conll"] == pytest.approx([100, 100])


def test_macro_average_weighs_datasets_alike(cli, tmp_path):
    (tmp_path / "empty.conllu").touch()
    assert json.loads(cli("score", DEV, DEV, DEV, "empty.conllu", "-json"))["conll"] == 50


def test_the_first_of_repeated_mentions_counts():
    key = annotated(TEXT, [[(0, 0), (1, 1)], [(2, 2), (3, 3)]])
    response = annotated(TEXT, [[(0, 0), (1, 1)], [(1, 1), (2, 2), (3, 3)]])
    with pytest.warns(PlugcorefWarning, match="repeats 1 mentions"):
        assert plugcoref.score([key], [response]).conll == 100


def test_detection_counts_singletons_when_linking_does_not():
    key, response = (
        annotated(TEXT, [[(0, 0), (1, 1)], [(4, 4)]]),
        annotated(TEXT, [[(0, 0), (1, 1)]]),
    )
    scores = plugcoref.score([key], [response], singletons="drop")
    assert (scores.conll, scores["mentions"].recall) == pytest.approx((100, 200 / 3))


def test_significance_and_intervals():
    pair = [[(0, 0), (1, 1)]]
    key = [annotated(TEXT, pair, f"d{at}") for at in range(6)]
    half = [annotated(TEXT, pair * (at % 2), f"d{at}") for at in range(6)]
    good, bad = plugcoref.score(key, key), plugcoref.score(key, half)
    assert good.p_value(good) == 1
    assert good.p_value(bad) == pytest.approx(2 / 2**3, abs=0.02)  # three documents differ
    low, high = bad.interval()
    assert low < bad.conll < high


def test_other_documents_or_words_are_refused():
    key = [annotated(["a b"], [])]
    with pytest.raises(PlugcorefError, match="'c' where the key has 'b'"):
        plugcoref.score(key, [annotated(["a c"], [])])
    with pytest.raises(PlugcorefError, match="not in the response"):
        plugcoref.score(key, [annotated(["a b"], [], "other")])
