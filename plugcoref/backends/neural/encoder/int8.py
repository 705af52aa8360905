"""An encoder of the BERT family in ONNX Runtime, with 8-bit matrix products.

Its graph is made from the Hub's weights on first use, so it needs neither torch nor an export.
"""

from __future__ import annotations

import platform
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from ....util.cache import Key
from ....util.provenance import files_digest
from .arrays import Array
from .bert_weights import BertWeights
from .onnx_session import cached_graph, cached_session, session

# A few channels are fifty times as large as the rest in any text, and would take all the 8 bits.
# This text shows which, and their size moves into the weights (SmoothQuant, Xiao et al., 2023).
SAMPLE = (
    "The committee met on Tuesday, and after a long debate its chair, Dr. Anna Weiss, told "
    'reporters that she would resign. "I have done what I could," she said. Prices rose by 4.5% '
    "in 2019; the river flooded the old town, and they rebuilt it."
)


class Int8Transformer:
    """`sample` is the subwords of SAMPLE."""

    def __init__(self, weights: BertWeights, layers: Sequence[int], sample: Sequence[int]) -> None:
        self._weights = weights
        overflows = products_overflow()

        def build() -> bytes:
            from .int8_graph import EncoderGraph

            return EncoderGraph(weights, overflows).finished(layers, sample)

        recipe = files_digest(sorted(Path(__file__).parent.glob("*.py")))
        processor = platform.machine(), overflows
        key = Key(weights.identity, list(layers), list(sample), processor, recipe)
        self._run = cached_session(key, build)

    def __call__(self, ids: npt.NDArray[np.int64]) -> Array:
        """From (windows, subwords) to (windows, subwords, the layers' widths)."""
        return self._run(self._weights.embedded(ids))


def products_overflow() -> bool:
    """Whether 8-bit products saturate here: x86 without VNNI adds each two of them in 16 bits."""

    def build() -> bytes:
        from .int8_graph import greatest_products

        return greatest_products()

    run = session(cached_graph(Key("the greatest products"), build))
    sums = run(np.full((8, 64), 255, np.float32))
    return bool((sums != 64 * 127 * 255).any())
