"""Damaged models, and disks and streams that cannot be written."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import DEV, FIXTURES, NEURAL
from hypothesis import given, strategies as st

import plugcoref
from plugcoref import PlugcorefError
from plugcoref.modelfile.archive import archive_bytes, read_archive, write_archive

MODEL = FIXTURES / "v1" / "entity.npz"
DATA = MODEL.read_bytes()
HEADERS = [at + n for at in range(len(DATA)) if DATA[at : at + 5] == b"NUMPY" for n in range(100)]


@given(st.sampled_from([*HEADERS, *range(len(DATA) - 400, len(DATA))]), st.integers(0, 7))
def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path, at, bit):
    (path := tmp_path / "m").write_bytes(DATA[:at] + bytes([DATA[at] ^ 1 << bit]) + DATA[at + 1 :])
    try:
        found = read_archive(path)
    except PlugcorefError as error:
        assert error.path == str(path)
    else:
        np.testing.assert_equal(vars(found), vars(read_archive(MODEL)))


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("name", ["ranking", "neural", "llm", "anaphoricity-svm"])
def test_weights_that_are_no_numbers_neither_load_nor_save(name, value, tmp_path):
    arrays = (state := read_archive(FIXTURES / "v1" / f"{name}.npz")).arrays
    key = next((key for key, array in arrays.items() if array.dtype.kind == "f"), "weights")
    arrays[key] = np.full_like(arrays.get(key, 0.0), value)
    (tmp_path / "m").write_bytes(archive_bytes(state))
    with pytest.raises(PlugcorefError, match="not all finite"):
        plugcoref.load(tmp_path / "m")
    with pytest.raises(PlugcorefError, match="diverged"):
        write_archive(tmp_path / "n", state)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", [["score", DEV, DEV], ["-help"], ["list"]], ids=lambda w: w[0])
def test_a_full_standard_output_is_one_line(words, unbuffered):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [sys.executable, "-m", "plugcoref", *words],
            stdout=full,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert b"No space left" in line


def test_work_goes_on_without_its_cache(cli, monkeypatch):
    pytest.importorskip("torch")
    Path("file").touch()
    monkeypatch.setenv("PLUGCOREF_CACHE", "file/cache")
    flags = [word for name, value in NEURAL.items() for word in (f"-{name}", value)]
    cli("train", "-in", DEV, "-n_iter", 1, *flags)
    assert cli.stderr.count("nothing is cached") == 1
    cli("predict", "-model", "model.npz", "-in", DEV, "-out", "a.conllu")
    assert "a rerun will not resume" in cli.stderr
    assert "PLUGCOREF_CACHE" in cli("data", "gum", "-mirror", "file:///none", status=2)
