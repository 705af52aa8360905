"""Word vectors from running text, in windows that are batched across documents."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from tokenizers import Encoding, Tokenizer

from ...._ext.pooling import pooled
from ....corpus import Document
from ....state import Arrays
from ....syntax.spelling import Spelling, running_text
from ....util.extras import require
from .arrays import Array
from .hub import MissingFile, hub_file
from .windows import Windowing, tight_windows

Ids = npt.NDArray[np.int64]
Transformer = Callable[[Ids], Array]  # from (windows, subwords) to (windows, subwords, width)

_WINDOW = 512  # subwords
_BATCH = 256  # subwords; more would only push the activations out of the processor's cache
_GPU_BATCH = 8192
_WORDS_AT_ONCE = 5000  # that the tokenizer is given


class _Window(NamedTuple):
    document: int
    ids: Ids
    words: slice
    subwords: Ids  # of each of those words in turn, as positions in `ids`
    offsets: Ids  # where each word's start there, and the last one's end
    shares: Array  # of each in its word

    def word_vectors(self, states: npt.ArrayLike) -> Array:
        return pooled(states, self.subwords, self.offsets, self.shares)


class Block(NamedTuple):
    """The vectors of some consecutive words of one document."""

    document: int
    words: slice
    vectors: Array


class TextEncoder:
    """Gives each word the mean of the subwords that it overlaps."""

    def __init__(
        self, name: str, revision: str | None = None, windowing: Windowing | None = None
    ) -> None:
        self.name, self._revision, self.windowing = name, revision, windowing or Windowing()
        self.spelling = partial(running_text, english_spaces=self.windowing.english_spaces)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(hub_file(self.name, self._revision, "tokenizer.json")))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a "<mask>" in the user's text is only text
        return tokenizer

    @cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        encoding = self._tokenizer.encode("a")
        ids, special = encoding.ids, encoding.special_tokens_mask
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    @cached_property
    def _window(self) -> int:
        config = json.loads(hub_file(self.name, self._revision, "config.json").read_bytes())
        positions = config.get("max_position_embeddings", _WINDOW)
        positions -= 2 * config.get("model_type", "").endswith("roberta")  # theirs start at 2
        return int(min(positions, self.windowing.window) - sum(map(len, self._ends)))

    def quantised(self, layers: Sequence[int], tuned: Arrays | None = None) -> Transformer:
        """`tuned` are the weights that training has changed or added, by their names in torch."""
        require("text", "a quantised encoder", "onnx", "onnxruntime")
        from .bert_weights import BertWeights
        from .int8 import SAMPLE, Int8Transformer

        weights = BertWeights(self.name, self._revision, tuned)
        return Int8Transformer(weights, layers, self._tokenizer.encode(SAMPLE).ids)

    def batches(
        self, documents: Sequence[Document], transformer: Transformer, *, on_gpu: bool = False
    ) -> Iterator[list[Block]]:
        """Each word is in one block. A document's blocks come in order."""
        size = _GPU_BATCH if on_gpu else _BATCH
        waiting = defaultdict[int, list[_Window]](list)  # by length, so that none is padded
        for number, document in enumerate(documents):
            parts = list(self.windows(number, self.spelling(document)))
            if len(parts) == 1:
                waiting[len(parts[0].ids)] += parts
            else:
                yield from _encoded(parts, transformer, size)
        for parts in waiting.values():
            yield from _encoded(parts, transformer, size)

    def windows(self, document: int, spelling: Spelling) -> Iterator[_Window]:
        if not spelling.offsets:
            return
        (prefix, suffix), size = self._ends, self._window
        ids, firsts, ends = self._subwords(spelling)
        asked = self.windowing.overlap
        overlap = min(asked, size * max(asked, 128) // _WINDOW)  # for a short window
        for start, end, keep_start, keep_end in tight_windows(len(ids), size, overlap):
            words = slice(*np.searchsorted(firsts, [keep_start, keep_end]))
            counts = np.minimum(ends[words], end) - firsts[words]
            bounds = np.concatenate([[0], np.cumsum(counts)])
            columns = np.arange(bounds[-1]) + np.repeat(firsts[words] - bounds[:-1], counts)
            whole = np.array([*prefix, *ids[start:end], *suffix])
            values = np.repeat(1 / counts, counts).astype(np.float32)
            yield _Window(document, whole, words, columns - start + len(prefix), bounds, values)

    def _encoded(self, text: str) -> Encoding:
        """A SentencePiece vocabulary has "</s>" as a piece, so there it is spelt "(/s>"."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        added = self._tokenizer.get_added_tokens_decoder()
        found = (added[id] for id in added.keys() & encoding.ids)
        if not (special := [t.content for t in found if t.special and t.content in text]):
            return encoding
        for content in special:
            text = text.replace(content, "(" + content[1:])
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _subwords(self, spelling: Spelling) -> tuple[list[int], Ids, Ids]:
        """The subwords, and for each word the first of its own and the end of them."""
        text, offsets = spelling.text, np.array(spelling.offsets)
        cuts = [0, *offsets[_WORDS_AT_ONCE - 1 : -1 : _WORDS_AT_ONCE, 1], len(text)]
        ids, places = list[int](), []
        for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
            encoding = self._encoded(text[start:end])
            ids += encoding.ids
            places.append(np.array(encoding.offsets, np.int64).reshape(-1, 2) + start)
        if not ids:  # the tokenizer's normaliser has removed every character
            ids, places = self._ends[1][:1] or [0], [np.array([[0, len(text)]])]
        starts, ends = np.concatenate(places).T
        firsts = np.minimum(np.searchsorted(ends, offsets[:, 0], side="right"), len(ids) - 1)
        return ids, firsts, np.maximum(np.searchsorted(starts, offsets[:, 1]), firsts + 1)


def sees_spaces(name: str, revision: str | None) -> bool:
    """Whether a word's subwords depend on the space before it, as in RoBERTa and XLM-R."""
    try:
        tokenizer = TextEncoder(name, revision)._tokenizer
    except MissingFile:  # it has none that can read running text
        return False
    return tokenizer.encode("a.").ids != tokenizer.encode("a .").ids


def _encoded(
    windows: Sequence[_Window], transformer: Transformer, size: int
) -> Iterator[list[Block]]:
    """The windows are all of one length."""
    count = max(1, size // len(windows[0].ids)) if windows else 1
    for start in range(0, len(windows), count):
        batch = windows[start : start + count]
        pairs = zip(batch, transformer(np.stack([window.ids for window in batch])), strict=True)
        yield [Block(own.document, own.words, own.word_vectors(rows)) for own, rows in pairs]
