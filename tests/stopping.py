"""Commands in processes of their own, which can be killed at a known document."""

import json
import os
import subprocess
import sys
from pathlib import Path

from helpers import TRAIN, wait_until

from plugcoref.util.cache import Cache, Key

# Its helper decides whether anything is linked. It waits at the sixth document while "hold" exists.
PLUGIN = """
import os, time
import numpy as np
from plugcoref.decoders import best_arc as decode
{at_load}
extract_substructures = lambda doc: doc.candidate_arcs()

def score_arcs(arcs):
    import helper
    while arcs.graph.document.id == "science/bees" and os.path.exists({hold!r}):
        os.path.exists({held!r}) or print(os.getpid(), file=open({held!r}, "w"), flush=True)
        time.sleep(0.1)
    return np.where(arcs.antecedents > 0, helper.LINK, 0.0)
"""


PREDICT = ["predict", "-approach", "mine.py", "-in", str(TRAIN), "-out", "out/a.jsonl"]


def start(*words):
    return subprocess.Popen([sys.executable, "-m", "plugcoref", *words], stderr=subprocess.PIPE)


def finish(*words, status=0):
    said = (process := start(*words)).communicate(timeout=300)[1].decode()
    assert process.returncode == status, said
    return said


def write_plugin(at_load=""):
    paths = {name: str(Path(name).absolute()) for name in ("hold", "held")}
    Path("mine.py").write_text(PLUGIN.format(at_load=at_load, **paths))
    Path("helper.py").write_text("LINK = 1.0")
    Path("out").mkdir()


def killed(*words):
    """The process that was at work when the run was killed."""
    Path("hold").touch()
    process = start(*words)
    wait_until(lambda: process.poll() or (Path("held").exists() and Path("held").read_text()), 120)
    held = int(Path("held").read_text())
    wait_until(has_a_finished_document, 120)  # which another worker may still be at
    process.kill()
    process.wait()
    return held


def has_a_finished_document():
    journal = Cache("runs").folder / Key(os.path.abspath("out/a.jsonl")).name
    lines = journal.read_bytes().split(b"\n")[1:-1]
    return any(not line.startswith(b"code ") for line in lines)


def linked_documents():
    lines = Path("out/a.jsonl").read_text().splitlines()
    return sum(any(len(c) > 1 for c in json.loads(line)["clusters"]) for line in lines)
