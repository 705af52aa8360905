"""The 8-bit graph is built once, and again only if it must be."""

import json
import os
import shutil

import numpy as np
import pytest
from helpers import ENCODER

from plugcoref import PlugcorefWarning
from plugcoref.backends.neural.encoder.hub import hub_file
from plugcoref.util.cache import Cache

pytest.importorskip("onnxruntime")
from plugcoref.backends.neural.encoder import int8, int8_graph

IDS = np.array([[2, 9, 8, 3]])


@pytest.fixture
def built(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path / "cache"))
    calls, finished = [], int8_graph.EncoderGraph.finished
    monkeypatch.setattr(
        int8_graph.EncoderGraph, "finished", lambda *given: calls.append(1) or finished(*given)
    )
    return calls


def states(name=ENCODER, layers=(1,)):
    return int8.Int8Transformer(int8.BertWeights(str(name), None), layers, IDS[0].tolist())(IDS)


def test_a_second_load_builds_nothing_unless_the_layers_or_the_processor_differ(built, monkeypatch):
    assert (states() == states()).all() and len(built) == 1
    states(layers=(2,))
    other = not int8.products_overflow()
    monkeypatch.setattr(int8, "products_overflow", lambda: other)
    states()
    assert len(built) == 3
    Cache("encoders").clear()
    assert not Cache("encoders").folder.exists()


@pytest.mark.parametrize("suffix", [".onnx", ".weights", ".crc"])
def test_a_damaged_graph_is_built_again(built, suffix):
    expected = states()
    [file] = (file for file in Cache("encoders").files() if file.suffix == suffix)
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.unlink()
    file.write_bytes(data)
    assert (states() == expected).all() and (states() == expected).all() and len(built) == 2


def test_a_folder_whose_files_have_changed_is_not_served_its_old_graph(built, tmp_path):
    for file in ("config.json", "model.safetensors"):
        shutil.copy(hub_file(ENCODER, None, file), tmp_path / file)
    before = states(tmp_path)
    config = json.loads((tmp_path / "config.json").read_bytes())
    (tmp_path / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 0.5}))
    assert (states(tmp_path) != before).any()
    os.utime(tmp_path / "model.safetensors", (1, 1))
    states(tmp_path)
    assert len(built) == 3


def test_with_no_cache_to_write_it_runs_all_the_same(built, tmp_path, monkeypatch):
    expected = states()
    (tmp_path / "file").touch()
    monkeypatch.setenv("PLUGCOREF_CACHE", str(tmp_path / "file/cache"))
    with pytest.warns(PlugcorefWarning, match="nothing is cached"):
        assert (states() == expected).all()
