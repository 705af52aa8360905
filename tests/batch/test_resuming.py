"""What is kept between runs, and what a killed one leaves."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import DEV, ENCODER, RANKING, ROOT, TRAIN, free_port, wait_until
from stopping import PREDICT, finish, killed, linked_documents, write_plugin

import plugcoref
from plugcoref.batch.journal import Journal
from plugcoref.corpus.given_inputs import Task
from plugcoref.formats import json_reader
from plugcoref.formats.json_formats import JSONL
from plugcoref.formats.recovery import read_past_errors


@pytest.mark.parametrize(("at_load", "jobs"), [("import helper", 1), ("", 1), ("", 2)])
def test_an_edit_to_a_module_that_a_plugin_imports_is_another_run(at_load, jobs, cli):
    write_plugin(at_load)
    killed(*PREDICT, "-jobs", str(jobs))
    Path("hold").unlink()
    Path("helper.py").write_text("LINK = -1.0")
    said = finish(*PREDICT)
    assert "helper has changed" in said
    assert "Resumed" not in said
    assert linked_documents() == 0


def test_a_killed_run_leaves_no_worker_and_no_file_and_resumes(cli, monkeypatch):
    psutil = pytest.importorskip("psutil")
    write_plugin()
    monkeypatch.setenv("TMPDIR", str(Path("out").absolute()))
    worker = killed(*PREDICT, "-jobs", "2")

    def has_ended():
        try:
            return psutil.Process(worker).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    try:
        wait_until(has_ended)
    finally:
        if not has_ended():
            os.kill(worker, signal.SIGKILL)
    assert not list(Path("out").iterdir())
    Path("hold").unlink()
    assert "Resumed" in finish(*PREDICT)


def test_two_runs_with_one_output_share_nothing(tmp_path):
    first = Journal(str(tmp_path / "out"), "one model")
    with pytest.warns(plugcoref.PlugcorefWarning, match="another run is writing"):
        second = Journal(str(tmp_path / "out"), "another model")
    task = Task(plugcoref.Document.from_sentences([["a"]]))
    assert first._key(task).name != second._key(task).name
    first.add(task, {"by": 1})
    second.add(task, {"by": 2})
    second.close(finished=True)
    first.close(finished=False)
    again = Journal(str(tmp_path / "out"), "one model")
    assert again.get(task) == {"by": 1}


@pytest.mark.parametrize("ending", ["finished", "stopped", "late"])
def test_a_short_run_writes_nothing_unless_it_is_stopped(ending, tmp_path, monkeypatch):
    monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path / "cache"))
    journal = Journal("out", "a model", delay=60)
    first, second = (Task(plugcoref.Document.from_sentences([[word]])) for word in "ab")
    journal.add(first, {"by": 1})
    assert not (tmp_path / "cache").exists()
    if ending == "late":
        journal._due = 0
    journal.add(second, {"by": 2})
    assert (tmp_path / "cache").exists() == (ending == "late")
    journal.close(finished=ending == "finished")
    again = Journal("out", "a model", delay=60)
    expected = [None, None] if ending == "finished" else [{"by": 1}, {"by": 2}]
    assert [again.get(first), again.get(second)] == expected


def test_a_clusters_workers_run_the_plugin_as_it_is_now(cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    write_plugin("import helper")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        finish(*PREDICT, "-scheduler", cluster.scheduler_address)
        assert linked_documents() == 12
        Path("helper.py").write_text("LINK = -1.0")
        finish(*PREDICT, "-scheduler", cluster.scheduler_address)
        assert linked_documents() == 0


def test_a_scheduler_without_plugcoref_is_named(cli):
    pytest.importorskip("distributed")
    script = f"""
        import sys, time
        sys.modules["plugcoref"] = None
        import distributed
        cluster = distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", scheduler_port={(port := free_port())},
            dashboard_address=None,
        )
        time.sleep(300)
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(script)]) as scheduler:
        try:
            words = "-in", DEV, "-out", "a.jsonl", "-scheduler", f"127.0.0.1:{port}"
            message = cli("predict", "-approach", "lemma", *words, status=2)
        finally:
            scheduler.kill()
    assert "the scheduler lacks plugcoref" in message


def test_a_checkpoint_of_other_code_or_dev_data_is_not_resumed(cli, train_set):
    pytest.importorskip("torch")
    Path("mine.py").write_text(RANKING + "import helper\n")
    Path("helper.py").write_text("SIZE = 1")
    script = f"""
        import importlib, pathlib, plugcoref
        first, second = list(plugcoref.read({str(TRAIN)!r}))[:2]
        def train(dev, approach="mine.py"):
            plugcoref.train(approach, [first], dev=[dev], backend="neural", n_iter=1, width=8,
                            encoder={str(ENCODER)!r}, checkpoint="state", progress=True)
        train(first), train(first), train(second)
        pathlib.Path("helper.py").write_text("SIZE = 22")
        importlib.reload(importlib.import_module("helper"))
        train(second)
        for search in (lambda d: d.candidate_arcs(), lambda d: d.candidate_arcs(window=3)):
            train(second, plugcoref.Approach(extract_substructures=search))
    """
    command = [sys.executable, "-W", "always", "-c", textwrap.dedent(script)]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert said.count("Resuming") == 1
    assert "helper has changed" in said


def test_a_benchmark_reuses_a_model_only_for_the_same_command_and_data(cli, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import common

    def written(*flags):
        return common.trained(Path("m.npz"), "train", "-in", "a.conllu", *flags).stat().st_mtime_ns

    Path("a.conllu").write_bytes(DEV.read_bytes())
    times = [written(), written(), written("-n_iter", 1)]
    Path("a.conllu").write_bytes(TRAIN.read_bytes())
    assert times[0] == times[1] < times[2] < written("-n_iter", 1)


def test_going_past_bad_lines_reads_each_line_twice_at_most(tmp_path, monkeypatch):
    (path := tmp_path / "a.jsonl").write_text('{"sentences": [["a"]]}\n{broken\n' * 200)
    seen, read = [], json_reader.read_lines

    def counting(lines, path):
        return read((seen.append(line) or line for line in lines), path)

    monkeypatch.setattr(JSONL, "read", counting, raising=False)
    results = list(read_past_errors(str(path)))
    assert [error.line for error in results[1::2]] == list(range(2, 401, 2))
    assert [d.id for d, _ in results[::2]] == ["a", *(f"a_{n}" for n in range(3, 400, 2))]
    assert len(seen) <= 800
