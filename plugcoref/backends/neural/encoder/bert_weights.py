"""The weights of an encoder of the BERT family, read from its file as they are needed."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from safetensors import safe_open

from ....state import Arrays
from ....util.errors import PlugcorefError
from .arrays import Array, digests_of
from .hub import hub_file

_FAMILY = ("bert", "roberta", "xlm-roberta")
_WORDS = "embeddings.word_embeddings.weight"


class BertWeights:
    """Those that are `tuned` replace the file's, and adapters are merged into their layers."""

    def __init__(self, name: str, revision: str | None, tuned: Arrays | None = None) -> None:
        self._tuned = tuned or {}
        self.config = config = json.loads(hub_file(name, revision, "config.json").read_bytes())
        if config.get("model_type") not in _FAMILY or config.get("hidden_act") != "gelu":
            raise PlugcorefError(f"cannot quantise {name!r}: it is not of {', '.join(_FAMILY)}")
        self._path = hub_file(name, revision, "model.safetensors").resolve()
        status = self._path.stat()
        self.identity = (
            config,
            self._path,
            status.st_size,
            status.st_mtime_ns,
            digests_of(self._tuned),
        )
        with safe_open(self._path, "np") as file:
            self._keys = {_plain_name(key): key for key in file.keys()}  # noqa: SIM118
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.positions = self["embeddings.position_embeddings.weight"][first:]
        self.positions += self["embeddings.token_type_embeddings.weight"][0]
        self._words = self._tuned.get(_WORDS, _mapped(self._path, self._keys[_WORDS]))

    def __getitem__(self, name: str) -> Array:
        if name in self._tuned:
            return self._tuned[name].astype(np.float32)
        with safe_open(self._path, "np") as file:  # each time, or the whole file stays in memory
            weight = np.asarray(file.get_tensor(self._keys[name]), np.float32)
        down, up = (name.replace(".weight", f".adapter.{part}.weight") for part in (0, 1))
        return weight + self[up] @ self[down] if up in self._tuned else weight

    def embedded(self, ids: npt.NDArray[np.int64]) -> Array:
        """From (windows, subwords) to (windows, subwords, width)."""
        return np.asarray(self._words[ids] + self.positions[: ids.shape[1]], np.float32)


def _mapped(path: Path, key: str) -> npt.NDArray[Any]:
    """A vocabulary may be a gigabyte, of which a text needs a few rows. safetensors would copy."""
    with path.open("rb") as stream:
        own = json.loads(stream.read(size := int.from_bytes(stream.read(8), "little")))[key]
    kind = {"F32": "<f4", "F16": "<f2"}[own["dtype"]]
    start = 8 + size + own["data_offsets"][0]
    return np.asarray(np.memmap(path, kind, "r", start, tuple(own["shape"])))


def _plain_name(key: str) -> str:
    """Without the model's prefix, and with today's names where an old BERT file has others."""
    key = key.removeprefix("roberta.").removeprefix("bert.")
    return key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
