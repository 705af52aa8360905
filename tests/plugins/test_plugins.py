import json
import subprocess
import sys

import pytest
from helpers import DEV, EXAMPLES, TRAIN, contrary, contrary_f1, f1

import plugcoref
from plugcoref import PlugcorefError
from plugcoref.testing import check_approach
from plugcoref.util.registry import installed

NEARBY = (EXAMPLES / "nearby.py").read_text()
WHOLE = [
    "nearby",
    "cort_style",
    "arborescence",
    "greedy_entities",
    "plugin_package/plugcoref_recent",
]


@pytest.mark.parametrize("name", sorted(installed("approaches")))
def test_built_in_approaches_pass_the_check(name):
    assert len(check_approach(name)) >= 3


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("cost_function", name) for name in installed("costs")),
        *(("clusterer", name) for name in installed("clusterers")),
        *(("format", name) for name in installed("formats")),
        *[
            ("language", "en"),
            ("mentions", "syntax"),
            ("backend", "perceptron"),
            ("backend", "llm"),
        ],
    ],
)
def test_the_other_built_in_plugins_pass_the_check(kind, name, cli):
    assert cli("check", f"-{kind}", name).startswith("ok: ")


@pytest.mark.parametrize("name", WHOLE)
def test_examples_pass_the_check_and_resolve_new_text(name, dev_set):
    assert check_approach(EXAMPLES / f"{name}.py")
    assert f1(plugcoref.train(EXAMPLES / f"{name}.py"), dev_set) > 70
    assert (
        contrary_f1(plugcoref.train(EXAMPLES / f"{name}.py", contrary(16, 0), mentions="gold")) > 95
    )


def test_custom_feature_cost_and_clusterer(cli):
    parts = EXAMPLES / "custom_parts.py"
    flags = "-features", parts, "-clusterer", parts
    cli("train", *flags, "-cost_function", parts)
    assert "CoNLL F1" in cli(
        "predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu", "-gold", DEV, *flags
    )
    model = plugcoref.load("model.npz", features=parts, clusterer=parts)
    explanation = model.explain(next(plugcoref.read(DEV)).document)
    weights = explanation.features(explanation.candidates(explanation.mentions[5]))
    assert any("capitalised" in name for own in weights for name in own)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[scores.argmax()]", "scores.argmax()", "must return a list of positions"),
        ("[scores.argmax()]", "[len(arcs)]", "positions count from 0"),
        ("argmax", "argmin", "must prefer higher scores"),
        ("[scores.argmax()]", "[__import__('random').randrange(len(arcs))]", "chooses differently"),
        ("(anaphor, ante)", "(ante, anaphor)", "made the dummy an anaphor"),
        ("(anaphor, ante)", "(i, ante)", "where a pair belongs"),
        (", mentions[0]]", "]", "needs an arc to the dummy"),
        (": i])", ": i + 1])", "to itself"),
        ("mentions[0]]", "mentions[0], mentions[0]]", "twice"),
        (
            "        if i\n",
            "        if i and doc.gold_entities[i]\n",
            "gold coreference is not available",
        ),
        ("doc.system_mentions", "doc.mentions", "AttributeError"),
        ("def decode(", "def decode((", "SyntaxError"),
    ],
)
def test_the_check_points_at_the_users_mistake(old, new, cause, tmp_path):
    assert old in NEARBY
    (path := tmp_path / "mine.py").write_text(NEARBY.replace(old, new))
    with pytest.raises(PlugcorefError, match=cause) as caught:
        check_approach(path)
    assert caught.value.path == str(path)
    assert caught.value.line


def test_corts_flags_and_paths_work(cli):
    module = "cort.coreference.approaches.mention_ranking"
    cli(
        *("train", "-in", TRAIN, "-extractor", f"{module}.extract_substructures"),
        *(
            "-perceptron",
            f"{EXAMPLES / 'cort_style.py'}:Ranker",
            "-n_iter",
            5,
            "-cost_scaling",
            100,
        ),
        *("-cost_function", "cort.coreference.cost_functions.cost_based_on_consistency"),
    )
    assert (
        plugcoref.load("model.npz", perceptron=EXAMPLES / "cort_style.py").config["backend"][
            "settings"
        ]["n_iter"]
        == 5
    )


def test_an_import_path_names_a_plugin(cli, tmp_path):
    (tmp_path / "by_import.py").write_text(NEARBY)
    cli("train", "-approach", "by_import")
    assert plugcoref.load("model.npz", approach="by_import").config["pipeline"]["search"][
        "plugins"
    ] == {"approach": "by_import"}


def test_loading_never_runs_the_code_that_a_model_names(cli, tmp_path):
    (tmp_path / "mine.py").write_text(NEARBY)
    cli("train", "-approach", "mine.py")
    (tmp_path / "mine.py").write_text("open('ran', 'w')\n" + NEARBY)
    words = "predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu"
    assert "pass -approach again" in cli(*words, status=2)
    assert not (tmp_path / "ran").exists()
    cli(*words, "-approach", "mine.py")


def test_empty_and_hopeless_substructures_are_counted():
    def extract(doc):
        first, second = doc.system_mentions[1:3]
        return [[], [(second, first)], *map(list, doc.candidate_arcs().substructures())]

    approach = plugcoref.Approach(extract_substructures=extract, decode=lambda a, s: [s.argmax()])
    with pytest.warns(plugcoref.PlugcorefWarning, match=r"\d+ substructures have no arc"):
        plugcoref.train(approach)


def test_a_feature_file_replaces_the_templates(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("head_match\n[new]\nana.{type, length}\n")
    cli("train", "-features", "mine.txt")
    assert plugcoref.load("model.npz").config["pipeline"]["features"]["templates"][-2:] == [
        "new ana.type",
        "new ana.length",
    ]
    (tmp_path / "mine.txt").write_text("head_match\nana.gendre\n")
    assert "mine.txt, line 2" in cli("train", "-features", "mine.txt", status=2)


def test_new_writes_a_plugin_whose_test_passes(cli):
    cli("new", "my-idea")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_my_idea.py"], check=True)
    assert "ok: it fits" in cli("check", "my_idea.py")
    assert "exists already" in cli("new", "my_idea", status=2)


def test_list_shows_every_kind(cli):
    listing = cli("list")
    assert all(name in listing for name in ("easy-first", "null", "best_first", "fine_type"))
    assert "cannot be loaded" not in listing


def test_compare_gives_what_separate_trainings_give(cli, dev_set, tmp_path):
    words = (
        "compare",
        "-approach",
        "ranking",
        "multigraph",
        "-in",
        TRAIN,
        "-dev",
        DEV,
        "-seeds",
        1,
        2,
    )
    ranking, multigraph = json.loads(cli(*words, "-json", "-out", "all.html"))["approaches"]
    assert ranking["by_seed"] == [f1(plugcoref.train(random_seed=seed), dev_set) for seed in (1, 2)]
    assert ranking["interval"][0] < ranking["interval"][1]
    assert 0 < multigraph["p"] <= 1
    assert "multigraph" in (tmp_path / "all.html").read_text(encoding="utf-8")
    assert "| multigraph" in cli(*words)
