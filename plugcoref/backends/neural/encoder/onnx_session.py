"""Runs a graph in ONNX Runtime, and keeps it in the cache as ONNX Runtime has prepared it."""

from __future__ import annotations

import ctypes
import os
import shutil
import weakref
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock

from ....util.cache import Cache, Key
from ....util.processes import thread_count
from ....util.telemetry import switch_off_in_imported
from .arrays import Array

Session = Callable[[Array], Array]

CACHE = Cache("encoders")
_sessions = weakref.WeakSet[Any]()


def _keep_inherited_sessions() -> None:
    """As a session ends it waits for its threads, and a forked process has none of them."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _sessions.clear()


switch_off_in_imported()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_inherited_sessions)


def session(
    graph: bytes | Path, save_as: Path | None = None, supplied: Mapping[str, Array] | None = None
) -> Session:
    """From the graph's input to its output. Weights in a file of their own are mapped from there.

    A graph whose weights are `supplied` is one of many small ones, which get no threads or arena.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if supplied else thread_count()
    if supplied:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, supplied.values()))
        options.add_external_initializers(list(supplied), values)
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4
    # The highest level would tie the saved graph to one processor's layouts.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if save_as:
        options.optimized_model_filepath = str(save_as)
        for name, value in {
            "optimized_model_external_initializers_file_name": f"{save_as.stem}.weights",
            "optimized_model_external_initializers_min_size_in_bytes": "64",
            "save_external_prepacked_constant_initializers": "1",
        }.items():
            options.add_session_config_entry(f"session.{name}", value)
    own = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    _sessions.add(own)
    return lambda array: own.run(None, {"input": array})[0]


def operation(name: str, *weights: Array, **attributes: Any) -> Session:
    """One of ONNX's, on an input and these weights, which it lays out once for its products."""
    supplied = {f"weight{at}": np.ascontiguousarray(own) for at, own in enumerate(weights)}
    shapes = {name: own.shape for name, own in supplied.items()}

    def build() -> bytes:
        from .onnx_graph import Graph

        graph = Graph()
        result = graph.add(name, "input", *starmap(graph.supplied, shapes.items()), **attributes)
        return graph.finished(["input"], [result])

    return session(cached_graph(Key(name, shapes, attributes), build), supplied=supplied)


def cached_graph(key: Key, build: Callable[[], bytes]) -> bytes:
    """For a small one, which is cached only since onnx is slow to import."""
    if (graph := CACHE.get(key)) is None:
        CACHE.put(key, graph := bytearray(build()))
    return bytes(graph)


def cached_session(key: Key, build: Callable[[], bytes]) -> Session:
    """Processes that start together build it once, and then share its pages in memory."""
    key = Key(key.name, onnxruntime.__version__)
    path = CACHE.folder / key.name / f"{key.name}.onnx"
    if not _is_whole(path):
        try:
            with FileLock(CACHE.private_folder() / f"{key.name}.lock", mode=0o600):
                if not _is_whole(path):
                    _store(build(), path)
        except OSError as error:
            CACHE.warn_unwritable(error.strerror)
            return session(build())
    return session(path)


def _store(graph: bytes, path: Path) -> None:
    """Its folder appears whole or not at all."""
    draft = path.parent.with_name(f".{path.parent.name}") / path.name
    shutil.rmtree(draft.parent, ignore_errors=True)
    draft.parent.mkdir(0o700)
    try:
        try:
            session(graph, save_as=draft)
        except Exception as error:  # its errors have no other base, not even for a full disk
            raise OSError(0, str(error)) from None
        draft.with_suffix(".crc").write_bytes(_checksum(draft))
        shutil.rmtree(path.parent, ignore_errors=True)
        draft.parent.rename(path.parent)
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


def _is_whole(path: Path) -> bool:
    with suppress(OSError):
        return path.with_suffix(".crc").read_bytes() == _checksum(path)
    return False


def _checksum(path: Path) -> bytes:
    total = 0
    for file in (path, path.with_suffix(".weights")):
        with file.open("rb", buffering=0) as stream:
            while block := stream.read(1 << 18):
                total = zlib.crc32(block, total)
    return b"%d" % total
