"""Writes an ONNX graph one operation at a time, and runs it in ONNX Runtime."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ....util.processes import thread_count
from ....util.telemetry import switch_off_in_imported
from .arrays import Array

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operations

_sessions = weakref.WeakSet[Any]()


def _keep_inherited_sessions() -> None:
    """As a session ends it waits for its threads, and a forked process has none of them."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _sessions.clear()


switch_off_in_imported()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_inherited_sessions)


class Graph:
    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        empty = helper.make_graph([], "plugcoref", [], [])
        self._model = helper.make_model(empty, opset_imports=opsets, ir_version=8)

    def add(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or an array. Returns this result's name."""
        graph = self._model.graph
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"result{len(graph.node)}"
        graph.node.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def _constant(self, array: npt.ArrayLike) -> str:
        constants = self._model.graph.initializer
        constants.append(numpy_helper.from_array(np.asarray(array), f"constant{len(constants)}"))
        return str(constants[-1].name)

    def compiled(self, inputs: Sequence[str], outputs: Sequence[str]) -> Callable[..., list[Array]]:
        """A function of the inputs, which are float32 like the outputs. The graph is spent."""
        graph = self._model.graph
        for ends, names in ((graph.input, inputs), (graph.output, outputs)):
            ends.extend(helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names)
        data = self._model.SerializeToString()
        del graph, ends, self._model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
        _sessions.add(session)
        return lambda *arrays: session.run(None, dict(zip(inputs, arrays, strict=True)))


def products_overflow() -> bool:
    """Whether 8-bit products saturate here: x86 without VNNI adds each two of them in 16 bits."""
    graph, one = Graph(), np.float32(1)
    values = graph.add("QuantizeLinear", "input", one, np.uint8(0))
    weights = np.full((64, 64), 127, np.int8)
    result = graph.add("MatMulIntegerToFloat", values, weights, one, one, domain=MICROSOFT)
    [sums] = graph.compiled(["input"], [result])(np.full((8, 64), 255, np.float32))
    return bool((sums != 64 * 127 * 255).any())
