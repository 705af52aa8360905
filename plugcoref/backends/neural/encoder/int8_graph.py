"""Writes the graph of an encoder of the BERT family, with 8-bit matrix products.

Each subword has its own scale, so that a text's vectors do not depend on the rest of its batch.
On a CPU, ONNX Runtime's BiasGelu and SkipLayerNormalization are slower than their parts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .arrays import Array, gelu, layer_norm, softmax
from .bert_weights import BertWeights
from .onnx_graph import MICROSOFT, Graph


class _States(NamedTuple):
    name: str  # in the graph
    sample: Array  # their values for the sample text: (subwords, width)


class EncoderGraph:
    """`overflows` is whether the processor adds each two products in 16 bits."""

    def __init__(self, weights: BertWeights, overflows: bool) -> None:
        self._weights, self._overflows, self._graph = weights, overflows, Graph()
        self._epsilon = weights.config["layer_norm_eps"]

    def finished(self, layers: Sequence[int], sample: Sequence[int]) -> bytes:
        """From embeddings to the states of these layers. `sample` is the subwords of some text."""
        embedded = self._weights.embedded(np.array([sample[: len(self._weights.positions)]]))[0]
        states = [self._norm(_States("input", embedded), "embeddings")]
        for depth in range(max(layers)):
            states.append(self._layer(states[-1], f"encoder.layer.{depth}"))
        output = self._graph.add("Concat", *(states[layer].name for layer in layers), axis=2)
        return self._graph.finished(["input"], [output])

    def _parameters(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _layer(self, states: _States, name: str) -> _States:
        product = self._products(states, smooth=True)
        parts = [product(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._products(self._attention(parts))(f"{name}.attention.output.dense")
        states = self._norm(self._sum(attended, states), f"{name}.attention.output")
        hidden = self._products(states, smooth=True)(f"{name}.intermediate.dense")
        hidden = _States(
            self._graph.add("Gelu", hidden.name, domain=MICROSOFT), gelu(hidden.sample)
        )
        hidden = self._products(hidden, after_gelu=True)(f"{name}.output.dense")
        return self._norm(self._sum(hidden, states), f"{name}.output")

    def _sum(self, a: _States, b: _States) -> _States:
        return _States(self._graph.add("Add", a.name, b.name), a.sample + b.sample)

    def _norm(self, states: _States, name: str) -> _States:
        weights = self._parameters(f"{name}.LayerNorm")
        result = self._graph.add("LayerNormalization", states.name, *weights, epsilon=self._epsilon)
        return _States(result, layer_norm(states.sample, *weights))

    def _attention(self, parts: Sequence[_States]) -> _States:
        heads, shape = self._weights.config["num_attention_heads"], parts[0].sample.shape
        names = (part.name for part in parts)
        result = self._graph.add("MultiHeadAttention", *names, domain=MICROSOFT, num_heads=heads)
        query, key, value = (p.sample.reshape(shape[0], heads, -1).swapaxes(0, 1) for p in parts)
        weights = softmax(query @ key.swapaxes(1, 2) / query.shape[2] ** 0.5)
        return _States(result, (weights @ value).swapaxes(0, 1).reshape(shape))

    def _products(
        self, states: _States, *, smooth: bool = False, after_gelu: bool = False
    ) -> Callable[[str], _States]:
        """Quantises the states once. The result applies a linear layer to them, by its name."""
        add, values, sizes = self._graph.add, states.name, np.ones(1, np.float32)
        if smooth:
            sizes = np.sqrt(np.square(states.sample[1:-1]).mean(axis=0))
            # In whole steps, so that another machine's rounding gives the same weights.
            steps = np.rint(1.2 * np.log2(np.maximum(sizes / np.median(sizes) / 1.5, 1)))
            sizes = np.exp2(steps / 2)
            values = add("Mul", values, 1 / sizes)
        least: object
        if after_gelu:  # which is never under -0.17
            least, zero = np.float32(2.4), 17
        else:
            least, zero = add("Neg", add("ReduceMin", values, axes=[2])), 128
        top = add("Max", add("ReduceMax", values, axes=[2]), least)
        grid = np.float32(1 / (255 - zero)), np.uint8(zero)
        rows = add("Reshape", add("Mul", top, grid[0]), np.array([-1]))
        by_row = add("Flatten", values, axis=2), rows, add("Expand", grid[1], add("Shape", rows))
        values = add("Reshape", add("QuantizeLinear", *by_row, axis=0), add("Shape", values))

        def product(name: str) -> _States:
            weight, bias = self._parameters(name)
            sample = states.sample @ weight.T + bias
            weight = weight * sizes
            whole, scales = whole_weights(weight, in_pairs=self._overflows)
            inputs = values, whole, grid[0], scales, grid[1], np.int8(0)
            result = add("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)
            result = add("Mul", result, top)
            is_key = name.endswith("key")  # whose bias would not change the attention
            return _States(result if is_key else add("Add", result, bias), sample)

        return product


def whole_weights(weight: Array, *, in_pairs: bool) -> tuple[npt.NDArray[np.int8], Array]:
    """From (outputs, inputs) to 8-bit numbers as (inputs, outputs), and each output's scale.

    With `in_pairs`, two neighbours add up to at most 128, so that their products fit 16 bits.
    """
    largest = np.abs(weight).max(axis=1)
    if in_pairs:
        largest = np.maximum(largest, np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1))
    scales = np.maximum(largest, 1e-12) / 127
    return np.rint(weight / scales[:, None]).astype(np.int8).T, scales


def greatest_products() -> bytes:
    """A graph that sums 64 products of its input, as a byte, and the greatest weight."""
    graph, one = Graph(), np.float32(1)
    values = graph.add("QuantizeLinear", "input", one, np.uint8(0))
    weights = np.full((64, 64), 127, np.int8)
    result = graph.add("MatMulIntegerToFloat", values, weights, one, one, domain=MICROSOFT)
    return graph.finished(["input"], [result])
