"""Word vectors from a Hugging Face encoder, over overlapping windows, with a disk cache."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.functional import embedding_bag

from ....corpus import Document
from ....state import Arrays
from ....syntax.tokens import unescape
from ....util.cache import Key
from ....util.errors import PlugcorefError
from .arrays import Array, digests_of
from .dropout import Dropout
from .hub import current_revision, from_hub, tokenizer_from_hub
from .plain_tokens import plain_ids
from .running_text import Ids, TextEncoder, Transformer
from .vector_cache import Vectors, cached_vectors
from .windows import Windowing, windows

_WINDOW, _WINDOWS_AT_ONCE = 512, 8
_MAX_SUBWORDS_PER_WORD = 16


def surface_words(document: Document) -> list[str]:
    """What the encoder reads. Empty nodes are left out, since raw text has none."""
    empty = document.empty_nodes
    return [unescape(word) for node, word in enumerate(document.words) if node not in empty]


class Encoder:
    """Gives each word the mean of its subwords in a few layers, concatenated."""

    def __init__(
        self,
        name: str,
        layers: Sequence[int] | None = None,
        revision: str | None = None,
        windowing: Windowing | None = None,
    ) -> None:
        self.name, self.revision = name, revision or current_revision(name)
        self._text = TextEncoder(name, self.revision, windowing)
        self.config = from_hub(transformers.AutoConfig, name, self.revision)
        depth = self.config.num_hidden_layers
        # The last layer of a deep encoder serves its pretraining task more than ours.
        spread = (5 / 12, 8 / 12, 11 / 12) if depth > 6 else (1 / 3, 2 / 3, 1)
        self.layers = list(layers or [math.ceil(depth * share - 1e-9) for share in spread])
        if max(self.layers) > depth:
            raise PlugcorefError(f"{name!r} has only {depth} layers")
        self.width: int = self.config.hidden_size * len(self.layers)
        self.device = torch.device("cpu")
        self._tuned: Arrays = {}
        self._precision: Callable[[], AbstractContextManager[Any]] = nullcontext

    @cached_property
    def tokenizer(self) -> Any:
        return tokenizer_from_hub(self.name, self.revision)

    @cached_property
    def model(self) -> Any:
        # For T5 and mT5 this loads the encoder alone.
        known = type(self.config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        loader = transformers.AutoModelForTextEncoding if known else transformers.AutoModel
        model = from_hub(loader, self.name, self.revision, dtype=torch.float32)
        if self.config.model_type.endswith(("bert", "roberta")) and (blocks := self.blocks(model)):
            del blocks[max(self.layers) :]  # nothing reads the layers above
        return model.eval().requires_grad_(False).to(self.device)

    def blocks(self, model: Any) -> torch.nn.ModuleList | None:
        depths = (self.config.num_hidden_layers, max(self.layers))
        stacks = (m for m in model.modules() if isinstance(m, torch.nn.ModuleList))
        return next((stack for stack in stacks if len(stack) in depths), None)

    def set_dropout(self, on: bool) -> None:
        """In the layers that are trained. Attention's is left off, as it is slow on a CPU."""
        for block in self.blocks(self.model) or [self.model]:
            is_trained = any(weight.requires_grad for weight in block.parameters())
            for module in block.modules():
                if isinstance(module, Dropout):
                    module.train(on and is_trained)

    @contextmanager
    def in_bf16(self) -> Iterator[None]:
        """While adapters train on a CPU, which would spend a third of its time on casts."""
        model = self.model
        exact = {weight: weight.data for weight in model.parameters() if not weight.requires_grad}
        attention = model.config._attn_implementation
        for weight, data in exact.items():
            weight.data = data.bfloat16()
        model.config._attn_implementation = "eager"  # the fused kernel is slower in bf16
        self._precision = partial(torch.autocast, "cpu", torch.bfloat16, cache_enabled=False)
        try:
            yield
        finally:
            model.config._attn_implementation, self._precision = attention, nullcontext
            for weight, data in exact.items():
                weight.data = data

    def freeze(self, tuned: Arrays) -> None:
        """Its training is over, so its vectors may be cached, or computed in 8 bits."""
        self.set_dropout(False)
        self._tuned = tuned
        self._identity = [self._identity, digests_of(tuned)]

    def encode(self, words: Sequence[str], dtype: torch.dtype = torch.float32) -> torch.Tensor:
        """One row a word. Gradients flow where the encoder is unfrozen."""
        subwords, owners = self.subwords(words)
        prefix, suffix = self._special_tokens
        limit = min(_WINDOW, getattr(self.config, "max_position_embeddings", _WINDOW))
        if self.config.model_type.endswith("roberta"):  # their positions start at 2
            limit = min(limit, self.config.max_position_embeddings - 2)
        owner = torch.tensor(owners, dtype=torch.long, device=self.device)
        shares = 1 / torch.bincount(owner, minlength=len(words))[owner, None]
        vectors = torch.zeros(len(words), self.width, device=self.device, dtype=dtype)
        for start, end, keep_start, keep_end in windows(
            len(subwords), limit - len(prefix) - len(suffix)
        ):
            states = self._layer_states(np.array([prefix + subwords[start:end] + suffix]))
            rows = states[0, keep_start - start + len(prefix) : keep_end - start + len(prefix)]
            # T5's activations can pass the range of float16.
            rows = rows.clamp(-6e4, 6e4) * shares[keep_start:keep_end]
            vectors.index_add_(0, owner[keep_start:keep_end], rows.to(dtype))
        return vectors

    def encode_text(self, document: Document, dtype: torch.dtype) -> torch.Tensor:
        """As `encode`, but the encoder reads running text, and not each word by itself."""
        rows = [torch.zeros(0, self.width, device=self.device, dtype=dtype)]
        parts = list(self._text.windows(0, self._text.spelling(document)))  # all of one length
        for start in range(0, len(parts), _WINDOWS_AT_ONCE):
            batch = parts[start : start + _WINDOWS_AT_ONCE]
            states = self._layer_states(np.stack([window.ids for window in batch]))
            for window, own in zip(batch, states, strict=True):
                bags = (window.subwords, window.offsets[:-1], window.shares)
                subwords, offsets, shares = (torch.from_numpy(a).to(self.device) for a in bags)
                means = embedding_bag(subwords, own, offsets, mode="sum", per_sample_weights=shares)
                rows.append(means if dtype == means.dtype else means.clamp(-6e4, 6e4).to(dtype))
        return torch.cat(rows)

    def frozen(self, words: Sequence[str], *, store: bool) -> Vectors:
        """As `encode`, from the cache if it is there. With `store`, it will be next time."""

        @torch.no_grad()
        def compute() -> Vectors:
            return self.encode(words, torch.float16).cpu().numpy()

        key = Key(self._identity, self.layers, list(words))
        return cached_vectors(key, (len(words), self.width), compute, store=store)

    def of_text(self, document: Document, *, quantised: bool, store: bool) -> Vectors:
        """As `frozen`, for `encode_text`."""
        spelling = self._text.spelling(document)
        shape = len(spelling.offsets), self.width

        def compute() -> Vectors:
            return self.of_texts([document], quantised=quantised)[0]

        key = Key(self._identity, self.layers, spelling, quantised, self._text.windowing)
        return cached_vectors(key, shape, compute, store=store)

    def of_texts(self, documents: Sequence[Document], *, quantised: bool) -> list[Vectors]:
        """Their windows are batched by length."""
        sizes = (len(document) - len(document.empty_nodes) for document in documents)
        vectors = [np.empty((size, self.width), np.float16) for size in sizes]
        on_gpu = self.device.type != "cpu" and not quantised
        transformer = self._int8 if quantised else self._states
        for block in chain.from_iterable(self._text.batches(documents, transformer, on_gpu=on_gpu)):
            vectors[block.document][block.words] = block.vectors.clip(-6e4, 6e4)
        return vectors

    @cached_property
    def _int8(self) -> Transformer:
        return self._text.quantised(self.layers, self._tuned)

    @torch.no_grad()
    def _states(self, ids: Ids) -> Array:
        return self._layer_states(ids).cpu().numpy()

    def _layer_states(self, ids: Ids) -> torch.Tensor:
        given = torch.from_numpy(ids).to(self.device)
        with self._precision():
            states = self.model(input_ids=given, output_hidden_states=True).hidden_states
        return torch.cat([states[layer] for layer in self.layers], dim=2).float()

    @cached_property
    def _identity(self) -> object:
        if self.revision:
            return [self.name, self.revision]
        files = sorted(Path(self.name).resolve().iterdir())
        return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]

    @cached_property
    def _special_tokens(self) -> tuple[list[int], list[int]]:
        encoding = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = encoding["input_ids"], encoding["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    def subwords(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        distinct = list(dict.fromkeys(words))
        if not distinct:
            return [], []
        # Byte-level vocabularies mark the start of a word by the space before it.
        if backend := getattr(self.tokenizer, "backend_tokenizer", None):
            spaced = "ByteLevel" in str(backend.pre_tokenizer)
        else:  # a slow tokenizer
            spaced = self.tokenizer.tokenize(" a") != self.tokenizer.tokenize("a")
        encoded = plain_ids(self.tokenizer, [" " * spaced + word for word in distinct])
        unknown = [self.tokenizer.unk_token_id or 0]
        pieces = {
            word: ids[:_MAX_SUBWORDS_PER_WORD] or unknown
            for word, ids in zip(distinct, encoded, strict=True)
        }
        return (
            [id for word in words for id in pieces[word]],
            [at for at, word in enumerate(words) for _ in pieces[word]],
        )
