"""Forks, limits on cores and memory, encodings, and what an ordinary install is like."""

import os
import shutil
import tomllib
import tracemalloc
from pathlib import Path

import pytest
from helpers import DEV, ROOT, TRAIN, annotated, run_python

import plugcoref

FORKING = """
    import gc, os, signal
    {start}
    if not (child := os.fork()):
        signal.alarm(30)
        {in_child}
        os._exit(0)
    print(os.waitpid(child, 0)[1])
"""
SESSION = """import numpy as np
    from plugcoref.backends.neural.encoder.onnx_graph import Graph
    from plugcoref.backends.neural.encoder.onnx_session import session
    graph, ones = Graph(), np.ones((256, 256), np.float32)
    run = session(graph.finished(["input"], [graph.add("MatMul", "input", ones)])); run(ones)"""
TORCH = """import torch, plugcoref.backends.neural.network.tensors
    torch.set_num_threads(2); torch.ones(1 << 22).exp()"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.parametrize(
    ("library", "start", "in_child"),
    [
        ("onnxruntime", SESSION, "run(ones); del run, graph; gc.collect()"),
        ("torch", TORCH, "torch.ones(1 << 22).exp()"),
    ],
    ids=["onnxruntime", "torch"],
)
def test_a_forked_worker_does_not_wait_for_its_parents_threads(library, start, in_child):
    pytest.importorskip(library)
    assert run_python(FORKING.format(start=start, in_child=in_child), OMP_NUM_THREADS=2) == "0\n"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="there is no affinity here")
@pytest.mark.parametrize(("variable", "threads"), [(None, 1), ("3,1", 3), ("many", 1)])
def test_threads_keep_to_the_affinity_and_to_omp_num_threads(variable, threads):
    pytest.importorskip("onnxruntime")
    script = f"""
    import os, onnxruntime
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    make = onnxruntime.InferenceSession
    onnxruntime.InferenceSession = lambda data, options, **more: (
        print(options.intra_op_num_threads) or make(data, options, **more)
    )
    {SESSION}
    from plugcoref.util.processes import process_pool
    with process_pool(2, None) as pool:
        print(pool.submit(os.getenv, "OMP_NUM_THREADS").result())
    """
    assert run_python(script, OMP_NUM_THREADS=variable).split() == [str(threads)] * 2


def test_memory_grows_linearly_with_a_sentences_length(bundled_fast):
    def peak(length):
        words = ("Ann saw the dog and she fed it ," * length).replace(",", ", ").split()[:length]
        tracemalloc.start()
        try:
            bundled_fast.predict(plugcoref.Document.from_sentences([words]))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < 3 * peak(2000)


def test_a_terminal_that_lacks_a_character_gets_its_escape(cli):
    plugcoref.write("a.jsonl", [annotated(["a a"], [[(0, 0), (1, 1)]], "Čapek")])
    script = "from plugcoref.cli import main; main('score a.jsonl a.jsonl -documents'.split())"
    assert "\\u010capek" in run_python(script, PYTHONIOENCODING="cp1252")


def test_workers_of_an_ordinary_install_have_the_same_version(cli):
    site = Path("lib/site-packages").absolute()
    shutil.copytree(ROOT / "plugcoref", site / "plugcoref")
    for name in ("approaches", "analysis"):
        shutil.copytree(ROOT / name, site / "plugcoref" / name)
    script = f"""
        import plugcoref.cli
        assert "lib/site-packages/plugcoref" in plugcoref.__file__
        words = "predict -approach multigraph -out all.conllu -jobs 2 -in".split()
        print(plugcoref.cli.main([*words, {str(TRAIN)!r}, {str(DEV)!r}]))
    """
    assert run_python(script, PYTHONPATH=site) == "0\n"


def test_every_dependency_ends_below_some_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [own for name, own in project["optional-dependencies"].items() if name != "dev"]
    assert [
        need for own in (project["dependencies"], *extras) for need in own if "<" not in need
    ] == []
