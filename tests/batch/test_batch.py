"""Many documents: bad ones, several processes, a cluster, and resuming."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DEV, EXAMPLES, TRAIN, wait_until

import plugcoref

# Notes each document that it sees, and waits at the sixth for as long as the file "hold" exists.
WATCHED = (
    (EXAMPLES / "nearby.py")
    .read_text()
    .replace(
        "    mentions = doc.system_mentions\n",
        """\
    import os, time
    if folder := os.environ.get("WATCH"):
        print(doc.document.id, file=open(f"{folder}/seen", "a"), flush=True)
        while doc.document.id == "science/bees" and os.path.exists(f"{folder}/hold"):
            print(os.getpid(), file=open(f"{folder}/held", "w"), flush=True)
            time.sleep(0.5)
    mentions = doc.system_mentions
""",
    )
)


@pytest.fixture
def watched(cli, tmp_path, monkeypatch):
    """The words of a command to predict, whose serial output is in serial.conllu."""
    (plugin := tmp_path / "watched.py").write_text(WATCHED)
    cli("train", "-approach", plugin, "-n_iter", 1)
    words = ["predict", "-model", "model.npz", "-approach", str(plugin), "-in", str(TRAIN)]
    cli(*words, "-out", "serial.conllu")
    monkeypatch.setenv("WATCH", str(tmp_path))
    (tmp_path / "hold").touch()
    return [*words, "-out", "out.conllu"]


def held_process():
    return int(wait_until(lambda: Path("held").exists() and Path("held").read_text().strip(), 120))


def test_processes_give_the_serial_output(cli, model_path):
    for out, jobs in (("a.jsonl", 1), ("b.jsonl", 2)):
        cli(
            "predict",
            "-model",
            model_path,
            "-in",
            TRAIN,
            DEV,
            "-out",
            out,
            "-jobs",
            jobs,
            "-k_best",
            2,
        )
    assert Path("a.jsonl").read_bytes() == Path("b.jsonl").read_bytes()


def test_a_killed_run_resumes(cli, watched):
    process = subprocess.Popen([sys.executable, "-m", "plugcoref", *watched])
    os.kill(held_process(), signal.SIGKILL)
    process.wait()
    assert not Path("out.conllu").exists()
    Path("hold").unlink()
    cli(*watched)
    assert "Resumed: 5 documents" in cli.stderr
    assert len(Path("seen").read_text().split()) == 13
    assert Path("out.conllu").read_bytes() == Path("serial.conllu").read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_serial_output(watched):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        command = [
            sys.executable,
            "-m",
            "plugcoref",
            *watched,
            "-scheduler",
            cluster.scheduler_address,
        ]
        process = subprocess.Popen(command)
        os.kill(held_process(), signal.SIGKILL)
        Path("hold").unlink()
        assert process.wait(180) == 0
    assert Path("seen").read_text().split().count("science/bees") >= 2
    assert Path("out.conllu").read_bytes() == Path("serial.conllu").read_bytes()


@pytest.mark.parametrize(
    ("old", "new"),
    [("1\tRemove\t", "1\t"), ("Entity=(e", "Entity=((e")],
    ids=["first row", "bracket"],
)
def test_a_bad_document_is_reported_and_the_rest_are_kept(cli, model_path, old, new):
    before, marker, after = DEV.read_text(encoding="utf-8").partition("# newdoc id = guide")
    Path("in.conllu").write_text(before + marker + after.replace(old, new, 1), encoding="utf-8")
    words = "predict", "-model", model_path, "-in", "in.conllu", "-out", "out.conllu"
    assert "in.conllu, line" in cli(*words, status=2)
    assert not Path("out.conllu").exists()
    assert cli(*words, "-keep_going", status=2).count("in.conllu, line") == 1
    kept = [document.id for document, _ in plugcoref.read("out.conllu")]
    assert kept == ["story/clockmaker", "news/library", "science/comet"]


def test_a_bad_file_in_a_folder_does_not_lose_the_others(cli, model_path):
    Path("in").mkdir()
    Path("in/a.jsonl").write_text('{"sentences": [["Not", "parsed"]]}\n{broken\n')
    Path("in/b.conllu").write_bytes(DEV.read_bytes())
    message = cli("predict", "-model", model_path, "-in", "in", "-out", "out.conllu", status=2)
    assert "a.jsonl, line 1" in message
    assert "a.jsonl, line 2" in message
    assert len(list(plugcoref.read("out.conllu"))) == 4


def test_a_file_with_no_documents_is_named(cli):
    Path("export.conllu").touch()
    cli("predict", "-approach", "multigraph", "-in", DEV, "export.conllu", "-out", "out.conllu")
    assert "export.conllu has no documents" in cli.stderr
