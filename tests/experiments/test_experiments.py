"""Comparisons: their systems, their splits, their reuse of runs, and their tables."""

import csv
import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest
from helpers import (
    DEV,
    ENCODER,
    TRAIN,
    contrary,
    contrary_f1,
    f1,
    plugin_file,
    predictions,
    ranking,
    write_collection,
)

import plugcoref
import plugcoref.approaches.ranking
from plugcoref import Comparison, PlugcorefError, PlugcorefWarning, compare
from plugcoref.api.training import Plan
from plugcoref.backends import syntax_finder as finding
from plugcoref.features.ablation import GROUPS
from plugcoref.mentions import ATTRIBUTES

DATA = "-in", TRAIN, "-dev", DEV


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def trainings(monkeypatch):
    """What each training was given."""
    run, seen = Plan.run, []

    def spy(plan, **changes):
        ids = {
            gold.document.id
            for corpus in plan.training.corpora.in_memory().values()
            for gold in corpus
        }
        dev = {gold.document.id for corpus in plan.training.dev.values() for gold in corpus}
        seen.append((plan.training.assembly.names["approach"], ids, dev))
        return run(plan, **changes)

    monkeypatch.setattr(Plan, "run", spy)
    return seen


def test_each_system_is_what_train_and_score_give(cli, dev_set):
    vary = "-vary", "n_iter=1,2", "without=none,gender+same(number)"
    found = json.loads(cli("compare", *DATA, *vary, "-dropout", 0.1, "-seeds", 4, 5, "-json"))
    rows = {row["approach"]: row for row in found["approaches"]}
    without = " without=gender+same(number)"
    assert list(rows) == ["n_iter=1", f"n_iter=1{without}", "n_iter=2", f"n_iter=2{without}"]
    options = {"n_iter": 2, "dropout": 0.1, "without": ["gender", "same(number)"]}
    alone = [f1(plugcoref.train(random_seed=seed, **options), dev_set) for seed in (4, 5)]
    last = rows[f"n_iter=2{without}"]
    assert last["by_seed"] == alone
    assert last["gain"] == pytest.approx(fmean(alone) - rows["n_iter=1"]["conll"])
    assert last["gain_interval"][0] < last["gain"] < last["gain_interval"][1]


def test_the_approach_can_be_varied_and_ablations_add_up(cli):
    vary = "-vary", "approach=ranking,tree", "without=none,number", "-without", "gender"
    rows = json.loads(cli("compare", *DATA, *vary, "-seeds", 1, "-json", "-jobs", 2))["approaches"]
    assert [row["approach"] for row in rows][1:3] == ["ranking without=number", "tree"]
    alone = plugcoref.train("tree", without=["gender", "number"], random_seed=1)
    assert rows[3]["conll"] == f1(alone, list(plugcoref.read(DEV)))


def test_processes_give_the_serial_result_and_take_functions():
    rhyme = ranking(pair_features={"rhyme": lambda a, b: a.text[-2:] == b.text[-2:]})
    systems = {"module": plugcoref.approaches.ranking, "rhyme": rhyme}
    serial, parallel = (compare(systems, TRAIN, dev=DEV, seeds=[1, 2], jobs=n) for n in (1, 2))
    assert serial.table() == parallel.table()


def test_a_finished_run_is_not_repeated_unless_its_work_has_changed(cli, trainings):
    def trained(*words):
        trainings.clear()
        table = cli("compare", "-in", "train.conllu", "-dev", DEV, "-json", "-seeds", 1, *words)
        return [name for name, _, _ in trainings], json.loads(table)["approaches"]

    shutil.copy(TRAIN, "train.conllu")
    both = "-approach", "ranking", plugin_file("templates = ['ana.head']")
    names, rows = trained()
    assert names == ["ranking"]
    assert trained() == ([], rows)
    assert trained(2, *both)[0] == ["mine.py", "ranking", "mine.py"]
    plugin_file("templates = ['ana.lemma']")
    assert trained(*both)[0] == ["mine.py"]
    assert trained(*both, "-rerun")[0] == ["ranking", "mine.py"]
    Path("train.conllu").write_text(TRAIN.read_text().replace("\tgarden\t", "\tyard\t"))
    assert trained()[0] == ["ranking"]
    for file in Path("cache/experiments").iterdir():
        file.write_bytes(file.read_bytes()[:50])
    assert trained()[0] == ["ranking"]


def test_an_edit_to_a_module_that_a_plugin_imports_is_noticed(tmp_path):
    def reuses():
        words = "plugcoref", "compare", *map(str, DATA), "-approach", "mine.py", "-seeds", "1"
        run = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
        return "Reusing" in run.stderr

    plugin_file("from my_helper import templates", tmp_path / "mine.py")
    (tmp_path / "my_helper.py").write_text("templates = ['ana.head']")
    assert [reuses(), reuses()] == [False, True]
    (tmp_path / "my_helper.py").write_text("templates = ['ana.lemma']")
    assert not reuses()


def test_an_object_is_never_taken_for_an_earlier_one(trainings):
    for _ in range(2):
        compare(ranking(), TRAIN, dev=DEV, seeds=[1])
    assert len(trainings) == 2


def test_documents_are_analysed_once(monkeypatch, train_set, dev_set):
    find, seen = finding.syntactic_mentions, []
    monkeypatch.setattr(finding, "syntactic_mentions", lambda s: seen.append(s) or find(s))
    compare(["ranking", "tree"], train_set, dev=dev_set, vary={"n_iter": [1, 2]})
    assert len(seen) == len(train_set) + len(dev_set)


def test_cross_validation_scores_each_document_by_a_model_that_never_saw_it(trainings, train_set):
    [system] = compare("ranking", train_set, folds=3, seeds=[1]).values()
    ids = [gold.document.id for gold in train_set]
    assert [set(ids) - own for _, own, _ in trainings] == [set(ids[at::3]) for at in range(3)]
    model = plugcoref.train(
        "ranking", [g for at, g in enumerate(train_set) if at % 3], random_seed=1
    )
    assert list(system.runs[0].response[::3]) == predictions(model, train_set[::3])
    with pytest.raises(PlugcorefError, match="from 2 to 12"):
        compare("ranking", train_set, folds=13)


def test_folds_keep_a_topic_together_and_their_entities_apart(tmp_path, trainings):
    write_collection(path := tmp_path / "all.jsonl")
    key = list(plugcoref.read(path))
    found = compare("lemma", key, folds=2, seeds=[1], scope="topic", mentions="gold")
    topic = {gold.document.id: gold.document.metadata["topic"] for gold in key}
    first, second = ({topic[id] for id in own} for _, own, _ in trainings)
    assert first and second and not first & second
    topics = {}
    for document, annotation in found["lemma"].runs[0].response:
        assert annotation.cross_document
        for entity in annotation.entities:
            assert topics.setdefault(entity.id, topic[document.id]) == topic[document.id]


def test_settings_are_chosen_on_dev_and_only_those_are_reported_on_test(trainings):
    train, dev, test = (contrary(24, seed, 2) for seed in range(3))
    test = [g._replace(document=replace(g.document, id=f"test{g.document.id}")) for g in test]
    features = {"blind": ["ana.length"], "worse": ["ante.length"], "sees": ["ana.head ante.head"]}
    options = {"dev": dev, "test": test, "mentions": "gold", "seeds": [1, 2]}
    with pytest.warns(PlugcorefWarning, match="documents too"):
        result = compare("ranking", train, vary={"features": features}, **options)
    assert list(result.selection) == ["blind", "worse", "sees"] and list(result) == [
        "blind",
        "sees",
    ]
    assert result["sees"].runs[0].scores.documents[0][0].startswith("test")
    assert not any(id.startswith("test") for _, *seen in trainings for ids in seen for id in ids)
    assert result["sees"].p < 0.05 and "Settings were chosen" in result.caption
    trainings.clear()
    compare("ranking", TRAIN, dev=DEV, seeds=[1])
    assert trainings[0][2] == set()


def test_backends_are_compared_with_the_options_that_each_has():
    pytest.importorskip("torch")
    vary = {"backend": ["perceptron", "neural"], "width": [8, 16]}
    found = compare(None, TRAIN, dev=DEV, seeds=[1], vary=vary, encoder=ENCODER, n_iter=1)
    assert list(found) == ["backend=perceptron", *(f"backend=neural width={n}" for n in (8, 16))]


def test_a_system_with_gold_mentions_is_named_as_such():
    found = compare("ranking", TRAIN, dev=DEV, seeds=[1], vary={"mentions": ["syntax", "gold"]})
    assert found.caption.count("GOLD") == 1
    assert "mentions=gold is predicted with GOLD mentions" in found.caption


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-vary", "n_itre=1,2"], "try n_iter"),
        (["-vary", "n_iter=1,many"], "invalid int value"),
        (["-vary", "n_iter"], "NAME=VALUE"),
        (["-vary", "dropout=0.1,7"], "dropout is 7.0"),
        (["-vary", "random_seed=1,2"], "give the seeds"),
        (["-vary", "width=8,16", "-encoder", "x"], "does not apply"),
        (["-vary", "without=none,gendre"], "did you mean gender"),
        (["-table", "t.docx"], ".tex, .csv or .md"),
        (["-table", "t.md", "-out", "t.md"], "the same file"),
        (["-scoring", "match=rough"], "choose from exact"),
    ],
)
def test_a_mistake_is_refused(cli, words, message):
    assert message in cli("compare", *DATA, *words, status=2)


def test_the_tables_have_the_scorers_figures_and_the_protocol(cli, dev_set):
    tables = "-table", "t.csv", "t.tex", "t.md"
    cli("compare", *DATA, "-approach", "ranking", "lemma", "-scoring", "match=exact", *tables)
    row = next(csv.DictReader(Path("t.csv").read_text("utf-8").splitlines()))
    responses = [predictions(plugcoref.train(random_seed=seed), dev_set) for seed in (1, 2, 3)]
    runs = [plugcoref.score(dev_set, response, match="exact") for response in responses]
    expected = [fmean(s[m][at] for s in runs) for m in ("muc", "bcub", "ceafe") for at in range(3)]
    figures = [f"{value:.2f}" for value in (*expected, fmean(s.conll for s in runs))]
    assert list(row.values())[1:11] == figures
    for name in tables[1:]:
        text = Path(name).read_text("utf-8")
        assert "exact match, singletons dropped" in text
        assert ",".join(figures) in re.sub(r" *[&|] *", ",", text)


ODD_NAME = r"=a_b & 100% {\input x} <b>|$#^~"


def test_a_name_stays_text_in_every_table(dev_set):
    scores = plugcoref.score(dev_set, dev_set)
    comparison = Comparison({"[plain]": scores, ODD_NAME: scores})
    assert list(csv.reader(comparison.table("csv").splitlines()))[2][0] == f"'{ODD_NAME}"
    assert "<b>" not in comparison._repr_html_() and "&lt;b&gt;" in comparison._repr_html_()
    assert len({len(re.findall(r"(?<!\\)\|", r)) for r in comparison.table().split("\n")[2:]}) == 1
    assert r"\input" not in comparison.table("tex") and r"100\% \{" in comparison.table("tex")
    assert ">100.00</td>" in scores._repr_html_()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(tmp_path, dev_set):
    scores = plugcoref.score(dev_set, dev_set)
    Comparison({"[plain]": scores, ODD_NAME: scores}).write_table(tmp_path / "table.tex")
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True, input=b"")
    assert (tmp_path / "paper.pdf").exists()


@pytest.mark.parametrize(
    ("name", "gone", "kept"),
    [
        ("gender", ["ana.gender", "same(gender)", "ana.gender=Fem ante.head"], []),
        ("same(gender)", ["same(gender)"], ["ana.gender"]),
        ("ante.gender", ["ante.gender ana.type"], ["ana.gender"]),
        ("head_match", ["head_match ana.type", "same(key)"], ["ana.key"]),
        ("sentence", ["sentence_distance ana.type"], ["token_distance ana.type"]),
        ("cort.coreference.features.sem_class", ["ana.semantic_class"], []),
        ("@conversation", ["same_speaker ana.type", "ana.quoted"], ["ana.head"]),
    ],
)
def test_without_leaves_out_what_reads_a_name(name, gone, kept):
    model = plugcoref.train(features=["ante.head", *gone, *kept], without=name, n_iter=1)
    assert model.config["pipeline"]["features"]["templates"] == ["ante.head", *kept]


def test_without_reaches_a_plugins_features_and_entity_templates():
    rhyme = ranking(pair_features={"rhyme": lambda a, b: a.text[-2:] == b.text[-2:]})
    assert "rhyme" not in str(
        plugcoref.train(rhyme, without="rhyme").config["pipeline"]["features"]["templates"]
    )
    whole, less = (plugcoref.train("entity", without=w, n_iter=1).config for w in ((), "number"))
    assert "number" in str(whole["pipeline"]["entities"]["templates"])
    assert less["pipeline"]["entities"]["templates"] and "number" not in str(
        less["pipeline"]["entities"]["templates"]
    )


def test_an_ablated_model_cannot_learn_what_it_does_not_read(backend):
    options = {"features": ["ana.head ante.head", "ana.length"], "mentions": "gold", **backend}
    model = plugcoref.train("ranking", contrary(40, 1), without="head", **options)
    assert model.config["pipeline"]["features"]["templates"] == ["ana.length"]
    assert backend.get("backend") == "neural" or contrary_f1(model) < 80  # which has the words


def test_the_groups_share_out_the_attributes():
    assert sorted(name for names in GROUPS.values() for name in names) == sorted(ATTRIBUTES)


def test_a_list_of_templates_is_as_their_file(tmp_path):
    lines = ["@default", "[ana.type=pronoun]", "ante.{head, lemma} ana.head"]
    (tmp_path / "mine.txt").write_text("\n".join(lines))
    assert (
        plugcoref.train(features=lines).config
        == plugcoref.train(features=tmp_path / "mine.txt").config
    )
    with pytest.raises(PlugcorefError, match=r"item 2 of features.*'hed'"):
        plugcoref.train(features=["ana.head", "ante.hed"])
