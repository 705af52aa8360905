"""Word vectors from a Hugging Face encoder, over overlapping windows, with a disk cache."""

from __future__ import annotations

import hashlib
import json
import math
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import torch
import transformers

from ...corpus import Document
from ...errors import PlugcorefError
from ...files import cache_folder, write_bytes
from ...syntax.tokens import unescape

_WINDOW = 512
_MAX_SUBWORDS_PER_WORD = 16
_CACHE_VERSION = 1


class Window(NamedTuple):
    """Subwords `start:end` are encoded together, and `keep_start:keep_end` of them are used."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(length: int, size: int) -> list[Window]:
    """Evenly spaced windows that overlap by a quarter or more, and split each overlap in half."""
    if length <= size:
        return [Window(0, length, 0, length)] if length else []
    steps = math.ceil((length - size) / (size - size // 4))
    starts = [step * (length - size) // steps for step in range(steps + 1)]
    cuts = [0, *((starts[i] + size + starts[i + 1]) // 2 for i in range(steps)), length]
    return [Window(start, start + size, cuts[i], cuts[i + 1]) for i, start in enumerate(starts)]


def surface_words(document: Document) -> list[str]:
    """What the encoder reads. Empty nodes are left out, since raw text has none."""
    empty = document.empty_nodes
    return [unescape(word) for node, word in enumerate(document.words) if node not in empty]


def from_hub(loader: Any, name: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        cause = f"cannot load {name!r}, as a Hugging Face model name or a folder: {reason}"
        raise PlugcorefError(cause) from None


class Encoder:
    """Gives each word the mean of its subwords in three layers, concatenated."""

    def __init__(self, name: str, layers: Sequence[int] | None = None) -> None:
        self.name = name
        self.config = from_hub(transformers.AutoConfig, name)
        depth = self.config.num_hidden_layers
        # The last layer of a deep encoder serves its pretraining task more than ours.
        spread = (5 / 12, 8 / 12, 11 / 12) if depth > 6 else (1 / 3, 2 / 3, 1)
        self.layers = list(layers or [math.ceil(depth * share - 1e-9) for share in spread])
        self.width: int = self.config.hidden_size * len(self.layers)
        self.device = torch.device("cpu")

    @cached_property
    def tokenizer(self) -> Any:
        return from_hub(transformers.AutoTokenizer, self.name)

    @cached_property
    def model(self) -> Any:
        # For T5 and mT5 this loads the encoder alone.
        known = type(self.config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        loader = transformers.AutoModelForTextEncoding if known else transformers.AutoModel
        model = from_hub(loader, self.name, dtype=torch.float32)
        if self.config.model_type.endswith(("bert", "roberta")) and (blocks := self._blocks(model)):
            del blocks[max(self.layers) :]  # nothing reads the layers above
        return model.eval().requires_grad_(False).to(self.device)

    def _blocks(self, model: Any) -> torch.nn.ModuleList | None:
        depths = (self.config.num_hidden_layers, max(self.layers))
        stacks = (m for m in model.modules() if isinstance(m, torch.nn.ModuleList))
        return next((stack for stack in stacks if len(stack) in depths), None)

    def unfreeze(self, top_layers: int | None) -> dict[str, torch.nn.Parameter]:
        """Make the top layers in use trainable, or with None all, and return their parameters."""
        used, blocks = max(self.layers), self._blocks(self.model)
        if top_layers is None:
            self.model.requires_grad_(True)
        elif blocks is None:
            raise PlugcorefError(f"cannot find the layers of {self.name!r}; use -finetune all")
        else:
            for block in list(blocks)[max(0, used - top_layers) : used]:
                block.requires_grad_(True)
        return {name: p for name, p in self.model.named_parameters() if p.requires_grad}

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
            ids = torch.tensor([prefix + subwords[start:end] + suffix], device=self.device)
            states = self.model(input_ids=ids, output_hidden_states=True).hidden_states
            kept = slice(keep_start - start + len(prefix), keep_end - start + len(prefix))
            rows = torch.cat([states[layer][0, kept] for layer in self.layers], dim=1).float()
            # T5's activations can pass the range of float16.
            rows = rows.clamp(-6e4, 6e4) * shares[keep_start:keep_end]
            vectors.index_add_(0, owner[keep_start:keep_end], rows.to(dtype))
        return vectors

    def frozen(self, words: Sequence[str], *, store: bool) -> npt.NDArray[np.float16]:
        """As `encode`, from the cache if it is there. With `store`, it will be next time."""
        key = json.dumps([_CACHE_VERSION, self._identity, self.layers, list(words)])
        path = cache_folder() / "vectors" / f"{hashlib.sha256(key.encode()).hexdigest()}.npy"
        try:
            cached: npt.NDArray[np.float16] = np.load(path, mmap_mode="c")
            if cached.shape == (len(words), self.width):
                return cached
        except (OSError, ValueError, EOFError):
            pass
        with torch.no_grad():
            vectors = self.encode(words, torch.float16).cpu().numpy()
        if not store or not words:
            return vectors
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_bytes(path) as stream:
            np.save(stream, vectors)
        return np.load(path, mmap_mode="c")  # type: ignore[no-any-return]

    @cached_property
    def _identity(self) -> object:
        if not os.path.isdir(self.name):
            return [self.name, getattr(self.config, "_commit_hash", None)]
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
        spaced = "ByteLevel" in str(self.tokenizer.backend_tokenizer.pre_tokenizer)
        encoded = self.tokenizer(
            [" " * spaced + word for word in distinct],
            add_special_tokens=False,
            split_special_tokens=True,
        )["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        pieces = {
            word: ids[:_MAX_SUBWORDS_PER_WORD] or unknown
            for word, ids in zip(distinct, encoded, strict=True)
        }
        return (
            [id for word in words for id in pieces[word]],
            [at for at, word in enumerate(words) for _ in pieces[word]],
        )
