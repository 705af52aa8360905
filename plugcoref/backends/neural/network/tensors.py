"""Small pieces that all our code on torch shares."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn

from ....util.errors import PlugcorefError
from ....util.processes import thread_count
from ..encoder.arrays import stored_weight
from .tags import span_words

# torch does not see a container's quota, and its threads would wait for ever in a forked process.
if thread_count() < torch.get_num_threads():
    torch.set_num_threads(thread_count())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def segment_logsumexp(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """From `values` and the segment of each, both (items,), to (count,)."""
    top = values.new_full((count,), -1e30).scatter_reduce(0, segments, values.detach(), "amax")
    sums = values.new_zeros(count).index_add(0, segments, (values - top[segments]).exp())
    return top + sums.clamp_min(1e-30).log()


def indices(values: npt.ArrayLike, like: Tensor) -> Tensor:
    if isinstance(values, np.ndarray):  # a copy, since torch has no read-only tensors
        values = values.astype(np.int64)
    return torch.as_tensor(values, dtype=torch.long, device=like.device)


def choose_device(name: str | None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).strip().splitlines()[0]
        raise PlugcorefError(f"cannot use the device {name!r}: {reason}") from None
    return device


def has_bf16(device: torch.device) -> bool:
    """Older GPUs only emulate it, which is slower than fp32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def in_double(tensor: Tensor) -> Tensor:
    """On the CPU, since MPS has no float64."""
    return tensor.cpu().double()


def to_arrays(tensors: dict[str, Tensor]) -> dict[str, npt.NDArray[Any]]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def load_arrays(tensors: dict[str, Tensor], arrays: dict[str, npt.NDArray[Any]]) -> None:
    """Copy the arrays into the tensors of the same names."""
    with torch.no_grad():
        for name, tensor in tensors.items():
            tensor.copy_(torch.tensor(stored_weight(arrays, name, tensor.shape)))


@contextmanager
def seeded(*seed: int) -> Iterator[None]:
    """Seed torch for a block, and give the caller's random numbers back afterwards."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        yield


def span_means(values: Tensor, spans: npt.NDArray[np.integer[Any]]) -> Tensor:
    """From (words, width), and spans that start with their first and last word."""
    found = span_words(spans)
    words, offsets = indices(found.words, values), indices(found.offsets, values)
    return nn.functional.embedding_bag(words, values, offsets, mode="mean")
