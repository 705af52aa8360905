"""Writes an ONNX graph one operation at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
from onnx import TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operations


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

    def supplied(self, name: str, shape: Sequence[int]) -> str:
        """A float32 constant whose values are given as the graph is loaded."""
        constant = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=shape)
        constant.data_location = TensorProto.EXTERNAL
        constant.external_data.add(key="location", value=name)
        self._model.graph.initializer.append(constant)
        return name

    def finished(self, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
        """The inputs and outputs are float32. The graph is spent."""
        graph = self._model.graph
        for ends, names in ((graph.input, inputs), (graph.output, outputs)):
            ends.extend(helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names)
        data: bytes = self._model.SerializeToString()
        del self._model
        return data
