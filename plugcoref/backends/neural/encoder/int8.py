"""An encoder of the BERT family in ONNX Runtime, with 8-bit matrix products.

The graph is made from the Hub's weights as it loads, so it needs neither torch nor an export.
Each subword has its own scale, so that a text's vectors do not depend on the rest of its batch.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from safetensors import safe_open

from ....util.errors import PlugcorefError
from .arrays import Array, gelu, layer_norm, softmax
from .hub import hub_file
from .onnx_graph import MICROSOFT, Graph, products_overflow

# A few channels are fifty times as large as the rest in any text, and would take all the 8 bits.
# This text shows which, and their size moves into the weights (SmoothQuant, Xiao et al., 2023).
SAMPLE = (
    "The committee met on Tuesday, and after a long debate its chair, Dr. Anna Weiss, told "
    'reporters that she would resign. "I have done what I could," she said. Prices rose by 4.5% '
    "in 2019; the river flooded the old town, and they rebuilt it."
)
_FAMILY = ("bert", "roberta", "xlm-roberta")


class _States(NamedTuple):
    name: str  # in the graph
    sample: Array  # their values for SAMPLE: (subwords, width)


class Int8Transformer:
    """`sample` is the subwords of SAMPLE."""

    def __init__(
        self, name: str, revision: str | None, layers: Sequence[int], sample: Sequence[int]
    ) -> None:
        config = json.loads(hub_file(name, revision, "config.json").read_bytes())
        if config.get("model_type") not in _FAMILY or config.get("hidden_act") != "gelu":
            raise PlugcorefError(f"cannot quantise {name!r}: it is not of {', '.join(_FAMILY)}")
        self._config, self._path = config, hub_file(name, revision, "model.safetensors")
        with safe_open(self._path, "np") as file:
            self._keys = {_plain_name(key): key for key in file.keys()}  # noqa: SIM118
        self._words = self._weight("embeddings.word_embeddings.weight").astype(np.float16)
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._positions = self._weight("embeddings.position_embeddings.weight")[first:]
        self._positions += self._weight("embeddings.token_type_embeddings.weight")[0]
        self._graph, self._overflows = Graph(), products_overflow()
        embedded = _States("input", self._embedded(np.array([sample[: len(self._positions)]]))[0])
        states = [self._norm(embedded, "embeddings")]
        for depth in range(max(layers)):
            states.append(self._layer(states[-1], f"encoder.layer.{depth}"))
        output = self._graph.add("Concat", *(states[layer].name for layer in layers), axis=2)
        self._run = self._graph.compiled(["input"], [output])

    def __call__(self, ids: npt.NDArray[np.int64]) -> Array:
        """From (windows, subwords) to (windows, subwords, the layers' widths)."""
        [states] = self._run(self._embedded(ids))
        return states

    def _embedded(self, ids: npt.NDArray[np.int64]) -> Array:
        return np.add(self._words[ids], self._positions[: ids.shape[1]], dtype=np.float32)

    def _weight(self, name: str) -> Array:
        with safe_open(self._path, "np") as file:  # each time, or the whole file stays in memory
            return np.asarray(file.get_tensor(self._keys[name]), np.float32)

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
        weights = [self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")]
        epsilon = self._config["layer_norm_eps"]
        result = self._graph.add("LayerNormalization", states.name, *weights, epsilon=epsilon)
        return _States(result, layer_norm(states.sample, *weights))

    def _attention(self, parts: Sequence[_States]) -> _States:
        heads, shape = self._config["num_attention_heads"], parts[0].sample.shape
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
        if after_gelu:  # which is never under -0.17
            top, zero = add("Max", add("ReduceMax", values, axes=[2]), np.float32(2.4)), 17
        else:
            top, zero = add("ReduceMax", add("Abs", values), axes=[2]), 128
        grid = np.float32(1 / (255 - zero)), np.uint8(zero)
        values = add("QuantizeLinear", add("Div", values, top), *grid)

        def product(name: str) -> _States:
            weight, bias = (self._weight(f"{name}.{part}") for part in ("weight", "bias"))
            sample = states.sample @ weight.T + bias
            weight = weight * sizes
            whole, scales = whole_weights(weight, in_pairs=self._overflows)
            inputs = values, whole, grid[0], scales, grid[1], np.int8(0)
            result = add("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)
            return _States(add("Add", add("Mul", result, top), bias), sample)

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


def _plain_name(key: str) -> str:
    """Without the model's prefix, and with today's names where an old BERT file has others."""
    key = key.removeprefix("roberta.").removeprefix("bert.")
    return key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
