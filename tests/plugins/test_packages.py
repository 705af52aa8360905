"""Plugins that an installed package adds through entry points."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COUNTING, DEV, EXAMPLES, chains, from_dependencies

import plugcoref

PACKAGE = EXAMPLES / "plugin_package"
MORE = """
[project.entry-points."plugcoref.backends"]
counting = "counting"
broken = "no_such_module"

[project.entry-points."plugcoref.mentions"]
verbs = "verb_mentions"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The example package, with a backend, a finder and a broken entry point added."""
    folder = tmp_path_factory.mktemp("package")
    source = shutil.copytree(PACKAGE, folder / "source")
    (source / "pyproject.toml").write_text((PACKAGE / "pyproject.toml").read_text() + MORE)
    flags = "--no-build-isolation", "--no-index", "--target", folder / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *flags, source], check=True, capture_output=True
    )
    (folder / "site" / "counting.py").write_text(COUNTING)
    shutil.copy(EXAMPLES / "verb_mentions.py", folder / "site")
    return folder / "site"


@pytest.fixture
def run(site, cli):
    def run(*words, status=0):
        command = [sys.executable, "-m", "plugcoref", *map(str, words)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(site)}
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


def test_installed_names_train_and_open_by_themselves(run, cli):
    listed = [line.split()[0] for line in run("list").splitlines() if "[plugcoref-recent]" in line]
    assert listed == ["recent", "verbs", "broken", "counting", "spans", "nl"]
    said = run("train", "-approach", "recent", "-backend", "counting", "-mentions", "verbs")
    assert "warning: 'broken' is left out" in said
    words = "predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu", "-singletons", "keep"
    run(*words)
    document, annotation = next(plugcoref.read("a.conllu"))
    assert "VERB" in {document.upos[mention.head] for mention in annotation.mentions}
    assert "no installed plugin" in cli(*words, status=2)


def test_a_format_is_written_sniffed_read_and_scored(run, dev_set):
    assert "spans cannot hold 4 documents' tags" in run("convert", DEV, "a.spans.gz")
    Path("folder").mkdir()
    Path("a.spans.gz").rename("folder/unnamed")
    run("convert", "folder", "back.jsonl")
    assert list(map(chains, plugcoref.read("back.jsonl"))) == list(map(chains, dev_set))
    assert json.loads(run("score", "folder/unnamed", DEV, "-json"))["conll"] == 100
    assert "ok: it reads back" in run("check", "spans")


def test_a_plugins_format_names_a_bad_line_and_is_read_past_it(run):
    good = "DOC\t{}\nWORDS\tAnn\tsaw\tAnn\nENTITY\t0-0\t2-2\n"
    Path("a.spans").write_text(
        good.format("a") + good.format("b").replace("2-2", "2-9") + good.format("c")
    )
    words = (
        "predict",
        "-approach",
        "lemma",
        "-mentions",
        "gold",
        "-in",
        "a.spans",
        "-out",
        "b.spans",
    )
    assert "a.spans, line 6: expected" in run(*words, "-keep_going", status=2)
    assert Path("b.spans").read_text() == good.format("a") + good.format("c")


def test_a_language_is_recognised_recorded_and_needed(run, cli):
    document = from_dependencies("de/DET/2/det man/NOUN/3/nsubj zag/VERB/0/root hij/PRON/3/obj")
    gold = plugcoref.Annotation.from_clusters([[(0, 1), (3, 3)]])
    plugcoref.write("nl.conllu", [plugcoref.Annotated(document, gold)])
    Path("show.py").write_text(
        "mention_features = {'x': lambda m: print(m.agreement, m.fine_type)}"
    )
    words = "train", "-in", "nl.conllu", "-features", "show.py"
    assert cli(*words) == "3/// bare\n3/// hij\n"
    assert run(*words).startswith("3//Masc/person definite\n3/Sing/Masc/ hij\n")
    with pytest.raises(plugcoref.PlugcorefError, match="language 'nl', which is not installed"):
        plugcoref.load("model.npz", features="show.py")
    assert "ok: the language 'nl'" in run("check", "nl")


@pytest.mark.parametrize(
    ("module", "old", "new", "cause"),
    [
        ("dutch", '"vrouw": "Fem"', '"vrouw": "female"', "genders has 'female'"),
        ("dutch", '("meneer", "mevrouw")', '("Meneer",)', "in lower case"),
        ("dutch", '("zeggen", "vragen", "antwoorden")', '("zeggen")', "not one string"),
        ("dutch", "speech_verbs", "speach_verbs", "did you mean speech_verbs"),
        ("dutch", '("zij", "3", "Sing", "Fem")', '("zij", 3, "Sing", "Fem")', "the pronoun 'haar'"),
        ("spans", "starts_document(lines[0])", "True", "takes a conll file for its own"),
        ("spans", "starts_document(lines[0])", "False", "does not recognise"),
        ("spans", "s.start : s.stop", "s.start + 1 : s.stop", "refuses what write gives"),
        ("spans", "append(values)", "append(values[::-1])", "give back the words"),
        ("spans", "annotation in documents:", "annotation in [next(documents)]:", "stopped before"),
        ("spans", '(".spans",)', '".spans"', "needs extensions"),
        ("spans", "sentences.append(values)", "sentences.append(value)", "(in reading line 2"),
    ],
    ids=lambda value: value[:12],
)
def test_the_check_points_at_a_languages_or_a_formats_mistake(module, old, new, cause, cli):
    source = (PACKAGE / f"plugcoref_{module}.py").read_text()
    assert old in source
    Path("mine.py").write_text(source.replace(old, new))
    message = cli("check", "mine.py", status=2)
    assert "error: mine.py" in message
    assert cause in message
