import json
import re
import subprocess
import sys
import zipfile

import pytest
from helpers import DEV, TRAIN, chains

import plugcoref


def test_train_predict_and_score_on_the_sample(cli):
    cli("train", "--dev", DEV, "--n-iter", 2)
    assert len(re.findall(r"Epoch ./2.*dev CoNLL F1", cli.stderr)) == 2
    printed = cli("predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu", "-gold", DEV)
    assert printed == cli("score", DEV, "a.conllu")


def test_predictions_are_the_same_without_the_inputs_gold(cli, model_path, tmp_path):
    text = DEV.read_text(encoding="utf-8")
    bare = re.sub(r"Entity=[^|\n]*\|?", "", text).replace("\t\n", "\t_\n")
    (tmp_path / "bare.conllu").write_text(bare, encoding="utf-8")
    for source, out in ((DEV, "a.conllu"), ("bare.conllu", "b.conllu")):
        cli("predict", "-model", model_path, "-in", source, "-out", out)
    written = (tmp_path / "a.conllu").read_text(encoding="utf-8")
    assert "Entity=" in written
    assert written == (tmp_path / "b.conllu").read_text(encoding="utf-8")
    assert re.sub(r"Entity=[^|\n]*\|?", "", written).replace("\t\n", "\t_\n") == bare


@pytest.mark.parametrize("out", ["a.conll", "a.conllu", "a.jsonl"])
def test_gold_mentions_are_admitted_in_the_output_and_the_score(cli, model_path, out):
    cli("predict", "-model", model_path, "-in", DEV, "-out", out, "-mentions", "gold")
    assert "GOLD mentions" in cli("score", DEV, out)


def test_k_best_antecedents(cli, model_path, tmp_path):
    words = "predict", "-model", model_path, "-in", DEV, "-k_best", 3
    cli(*words, "-out", "a.jsonl", "-candidates", "a.tsv")
    record = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    decision = record["antecedents"][-1]
    own = [link for link in record["candidates"] if link["anaphor"] == decision["anaphor"]]
    assert own[0] == decision
    assert own[0]["score"] >= own[1]["score"] >= own[2]["score"]
    assert (tmp_path / "a.tsv").read_text().splitlines()[0].split("\t")[1:3] == ["(0, 1)", "-"]
    assert "-candidates" in cli(*words, "-out", "a.conll", status=2)


def test_multigraph_needs_no_model(cli):
    cli("predict", "-approach", "multigraph", "-in", DEV, "-out", "a.conllu")
    assert plugcoref.score(DEV, "a.conllu").conll > 60


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "-approach", "rankin"], "installed approaches"),
        (["train", "-approach", "none.py"], "no such plugin file"),
        (["train", "-n_iter", "0"], "1 or more"),
        (["train", "-n_iter", "x"], "invalid int"),
        (["train", "-cost_scaling", "nan"], "must be a number"),
        (["train", "-loss", "hinge"], "does not apply to the perceptron"),
        (["train", "-backend", "neural", "-quantize", "4bit"], "must be none or int8"),
        (["train", "-backend", "llm", "-quantize", "int8"], "must be none or 4bit"),
        (["train", "-mentions", "glod"], "syntax, gold or learned"),
        (["train", "-in", "none.conll"], "none.conll: cannot read"),
        (["train", "-out", "no/folder/model"], "there is no folder"),
        (["train", "-what"], "unrecognized arguments"),
        (["predict", "-model", DEV, "-in", DEV, "-out", "a.conllu"], "not a plugcoref model"),
        (["predict", "-model", "MODEL", "-in", DEV, "-out", DEV], "also an input"),
        (
            ["predict", "-model", "MODEL", "-in", DEV, "-out", "a.conllu", "-gold", TRAIN],
            "not in the response",
        ),
        (["predict", "-approach", "ranking", "-in", DEV, "-out", "a.conllu"], "needs training"),
        (["score", DEV], "KEY and a RESPONSE"),
        (["convert", DEV, "a.doc"], "give -to"),
        (["convert", DEV, "-", "-to", "conll"], "takes JSON Lines"),
        (["frobnicate"], "unknown command"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_no_file(cli, words, cause, model_path, tmp_path):
    message = cli(*(model_path if word == "MODEL" else word for word in words), status=2)
    assert cause in message.splitlines()[-1]
    assert message.count("error:") == 1
    assert not list(tmp_path.iterdir())


def test_converting_to_a_dash_prints_json_lines(cli, tmp_path):
    printed = cli("convert", DEV, "-")
    assert not list(tmp_path.iterdir())
    cli("convert", DEV, "dev.jsonl")
    assert printed == (tmp_path / "dev.jsonl").read_text(encoding="utf-8")


def test_damaged_and_newer_models_are_refused(model_path, tmp_path):
    (tmp_path / "cut").write_bytes(model_path.read_bytes()[:5000])
    with pytest.raises(plugcoref.PlugcorefError, match="truncated or damaged"):
        plugcoref.load(tmp_path / "cut")
    with zipfile.ZipFile(tmp_path / "new", "w") as archive:
        archive.writestr("config.json", '{"format": "plugcoref-model", "format_version": 99}')
    with pytest.raises(plugcoref.PlugcorefError, match="upgrade plugcoref"):
        plugcoref.load(tmp_path / "new")


def test_a_missing_layer_is_named(model_path, dev_set):
    document, annotation = dev_set[0]
    words = [list(document.words[s.start : s.stop]) for s in document.sentences]
    model = plugcoref.load(model_path)
    with pytest.raises(plugcoref.PlugcorefError, match="no dependency or constituency trees"):
        model.predict(words)
    with pytest.warns(plugcoref.PlugcorefWarning, match="trained with dependency trees"):
        assert chains(model.predict(words, mentions=annotation.mentions))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_help_imports_nothing_heavy():
    code = "import sys, plugcoref.cli as c; c.main(['--help']); print('numpy' in sys.modules)"
    assert python(code).stdout.endswith("False\n")


@pytest.mark.parametrize(
    ("words", "extra"), [("-backend neural", "'neural'"), ("-backend llm -encoder x", "'llm'")]
)
def test_a_missing_extra_is_named(words, extra, tmp_path):
    words = ["train", "-out", str(tmp_path / "m"), *words.split()]
    run = python(
        f"import sys, plugcoref.cli as c; sys.modules['torch'] = None; sys.exit(c.main({words}))"
    )
    assert run.returncode == 2
    assert f"needs torch, from the extra {extra}" in run.stderr


def test_every_public_name_exists():
    assert all(getattr(plugcoref, name) for name in plugcoref.__all__)
