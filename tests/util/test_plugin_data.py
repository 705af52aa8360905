"""What a plugin made is not reused once a file that it read has changed."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import DEV, TRAIN, plugin_file
from stopping import PREDICT, finish, killed, linked_documents, write_plugin

READERS = {
    "at load": "SIGN = float(open('sign').read()); sign = lambda: SIGN",
    "when asked": "sign = lambda: float(np.loadtxt('sign'))",
    "in a module": "from sign_reader import sign",
    "a folder": "import os; sign = lambda: float(os.listdir('signs')[0])",
    "a database": "import sqlite3\n"
    "sign = lambda: sqlite3.connect('sign.db').execute('select * from t').fetchone()[0]",
    "a program": "import subprocess; sign = lambda: float(subprocess.getoutput('cat sign'))",
}
SCORER = "\nscore_arcs = lambda arcs: np.where(arcs.antecedents > 0, sign(), 0.0)"


def set_sign(value):
    Path("sign").write_text(str(value))
    Path("signs").mkdir(exist_ok=True)
    Path("signs", str(-value)).unlink(missing_ok=True)
    Path("signs", str(value)).touch()
    with closing(sqlite3.connect("sign.db")) as database:
        database.executescript(f"drop table if exists t; create table t as select {value}")


@pytest.mark.parametrize("reader", READERS)
def test_a_comparison_is_run_again_after_a_plugins_data_have_changed(cli, monkeypatch, reader):
    monkeypatch.setenv("PLUGCOREF_CACHE", "cache")
    Path("sign_reader.py").write_text(READERS["at load"])
    words = "compare", "-approach", plugin_file(READERS[reader] + SCORER), "-in", TRAIN, "-dev", DEV

    def conll(sign):
        set_sign(sign)
        return json.loads(cli(*words, "-json"))["approaches"][0]["conll"]

    linked, unlinked = conll(1), conll(-1)
    assert linked != unlinked
    monkeypatch.setenv("PLUGCOREF_CACHE", "empty")
    assert conll(-1) == unlinked


def test_unchanged_data_are_no_reason_to_run_again(cli, monkeypatch):
    monkeypatch.setenv("PLUGCOREF_CACHE", "cache")
    set_sign(1)
    plugin = plugin_file(READERS["at load"] + SCORER)
    said = [finish("compare", "-approach", plugin, "-in", TRAIN, "-dev", DEV) for _ in range(2)]
    assert ["Reusing" in text for text in said] == [False, True]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_stopped_prediction_starts_anew_after_a_plugins_data_have_changed(cli, jobs):
    write_plugin()
    Path("helper.py").write_text("LINK = float(open('sign').read())")
    set_sign(1)
    killed(*PREDICT, "-jobs", jobs)
    Path("hold").unlink()
    set_sign(-1)
    assert "the file sign has changed" in finish(*PREDICT)
    assert linked_documents() == 0
