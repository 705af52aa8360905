"""The training loop: Accelerate, an average of the weights, early stopping and checkpoints."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, AutocastKwargs, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from torch import Tensor, nn
from torch.backends.cpu import get_cpu_capability

from ....history import Epoch, EpochLog
from ....modelfile.archive import read_archive, write_archive
from ....modelfile.config import CheckpointConfig
from ....state import Arrays, State, prefixed, section
from ....util.errors import PlugcorefError, warn
from ....util.files import StrPath
from ....util.progress import Progress, duration
from ....util.provenance import first_change, loaded_code
from ..network.tensors import choose_device, has_bf16, load_arrays, seeded, to_arrays

_WARM_UP_STEPS = 50


def make_accelerator(name: str | None = None, precision: str | None = None) -> Accelerator:
    device = choose_device(name)
    if device.type == "cuda":
        if device.index is not None:
            torch.cuda.set_device(device)
        precision = precision or ("bf16" if has_bf16(device) else "fp16")
    elif precision == "fp16":
        raise PlugcorefError("the precision fp16 needs a GPU; on a CPU, use bf16 or fp32")
    elif precision == "bf16" and device.type == "cpu" and get_cpu_capability() == "AVX2":
        warn("bf16 can be many times slower than fp32 on this processor, which has no AVX-512")
    if "RANK" not in os.environ:  # Accelerate would hold on to an earlier training's settings
        AcceleratorState._reset_state(reset_partial_state=True)
    return Accelerator(
        cpu=device.type == "cpu",
        mixed_precision="no" if precision in (None, "fp32") else precision,
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),
            # Up to torch 2.9, a weight that is first cast under no_grad is cached with no gradient.
            AutocastKwargs(cache_enabled=False),
        ],
    )


class Learner(nn.Module):
    """`forward(step)` gives a loss. What is not a parameter is kept through `state`."""

    def schedule(self, random: np.random.RandomState) -> Sequence[Any]:
        """The steps of one epoch."""
        raise NotImplementedError

    def rate_share(self, weight: Tensor) -> float:
        """The factor on the learning rate for one of its parameters."""
        return 1

    def decay(self, weight: Tensor) -> float:
        """AdamW's, for one of its parameters."""
        return 0.05

    def evaluate(self) -> tuple[float, str] | None:
        """The dev score, and a line about it."""
        return None

    def state(self) -> Arrays:
        return {}

    def restore(self, state: Arrays) -> None:
        """Undo `state`."""


@dataclass(kw_only=True)
class Loop:
    """Trains a `Learner`."""

    learner: Learner
    accelerator: Accelerator
    epochs: int
    learning_rate: float
    seed: int
    progress: Progress
    patience: int = 5
    checkpoint: StrPath | None = None
    log: EpochLog = field(default_factory=EpochLog)
    fingerprint: str = ""  # of the settings and data, which a checkpoint must share
    may_keep_start: bool = False  # as epoch 0, if no later one is better on dev

    def run(self) -> None:
        """Leaves the learner with the averaged weights of its best epoch, which the log names."""
        weights = self.learner.named_parameters()
        self._weights: dict[str, Tensor] = {name: w for name, w in weights if w.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}
        alike: dict[tuple[float, float], list[Tensor]] = {}
        for weight in self._weights.values():
            kind = self.learner.rate_share(weight), self.learner.decay(weight)
            alike.setdefault(kind, []).append(weight)
        groups = [
            {"params": params, "share": share, "weight_decay": decay}
            for (share, decay), params in alike.items()
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self._module, self._optimizer = self.accelerator.prepare(self.learner, optimizer)
        self._best: Arrays = {}
        self._status: dict[str, Any] = {"epoch": 0, "step": 0, "best_epoch": 0, "dev": None}
        self._status["waited"] = 0  # epochs that count against the patience
        self._code = loaded_code()  # now, since a file may be edited while the first epoch runs
        self._resume(optimizer)
        if self.may_keep_start and not self._status["epoch"]:
            self.progress.say(f"Epoch 0/{self.epochs}: as it starts{self._keep_if_best()[1]}")
        status, first, started = self._status, self._status["epoch"], time.monotonic()
        while status["epoch"] < self.epochs and status["waited"] < self.patience:
            status["epoch"] += 1
            with seeded(self.seed, status["epoch"], self.accelerator.process_index):
                loss = self._epoch()
                score, remark = self._keep_if_best()
            line = f"Epoch {status['epoch']}/{self.epochs}: loss {loss:.3f}{remark}"
            try:
                self.log.add(Epoch(status["epoch"], loss=loss, dev=score))
            finally:  # a callback's mistake must not cost the epoch
                self._save(optimizer)
            pace = (time.monotonic() - started) / (status["epoch"] - first)
            left = pace * (self.epochs - status["epoch"])
            self.progress.say(f"{line}; {duration(left)} left" if left else line)
            if self.log.is_stopped:
                break
        load_arrays(self._weights, section("weights", self._best))
        self.learner.restore(section("state", self._best))
        self.accelerator.unwrap_model(self._module, keep_fp32_wrapper=False).eval()
        self.log.kept = status["best_epoch"]

    def _epoch(self) -> float:
        accelerator, status = self.accelerator, self._status
        steps = list(self.learner.schedule(np.random.RandomState([self.seed, status["epoch"]])))
        processes = accelerator.num_processes  # each must take as many steps as the others
        steps += [steps[at % len(steps)] for at in range(-len(steps) % processes)]
        steps = steps[accelerator.process_index :: processes]
        title, total = f"Epoch {status['epoch']}/{self.epochs}", 0.0
        self.learner.train()
        for at, step in enumerate(self.progress.bar(steps, title, "step")):
            status["step"] += 1
            done = (status["epoch"] - 1 + at / len(steps)) / self.epochs
            rate = self.learning_rate * min(status["step"] / _WARM_UP_STEPS, 1 - 0.9 * done)
            for group in self._optimizer.param_groups:
                group["lr"] = rate * group["share"]
            loss = self._module(step)
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(self._weights.values(), 2.0)
            self._optimizer.step()
            self._optimizer.zero_grad()
            total += loss.item()
            share = max(0.005, 9 / (10 + status["step"]))
            with torch.no_grad():
                for name, weight in self._weights.items():
                    self._average[name].lerp_(weight, share)
        mean = torch.tensor([total / len(steps)], device=accelerator.device)
        return float(accelerator.gather(mean).mean())

    def _keep_if_best(self) -> tuple[float | None, str]:
        self._swap()
        self.learner.eval()
        result = self.learner.evaluate()
        score = result[0] if result else None
        if score is not None:  # all processes must agree on when to stop
            scores = self.accelerator.gather(torch.tensor([score], device=self.accelerator.device))
            score = float(scores[0])
        if score is None or self._status["dev"] is None or score >= self._status["dev"]:
            self._status |= {"best_epoch": self._status["epoch"], "dev": score, "waited": 0}
            weights = {name: array.copy() for name, array in to_arrays(self._weights).items()}
            self._best = prefixed("weights", weights) | prefixed("state", self.learner.state())
        # A young model often links nothing for a while, after chance gave it a score.
        elif score or self._status["step"] > _WARM_UP_STEPS:
            self._status["waited"] += 1
        self._swap()
        return score, f", {result[1]}" if result else ""

    @torch.no_grad()
    def _swap(self) -> None:
        for name, weight in self._weights.items():
            current = weight.clone()
            weight.copy_(self._average[name])
            self._average[name] = current

    def _save(self, optimizer: torch.optim.Optimizer) -> None:
        if self.checkpoint is None or not self.accelerator.is_main_process:
            return
        moments = {
            f"{name} {kind}": value
            for name, weight in self._weights.items()
            for kind, value in optimizer.state.get(weight, {}).items()
        }
        parts = {"weights": self._weights, "average": self._average, "moments": moments}
        arrays = prefixed("best", self._best) | prefixed("state", self.learner.state())
        for part, tensors in parts.items():
            arrays |= prefixed(part, to_arrays(tensors))
        self._code |= loaded_code()
        config = CheckpointConfig(self.fingerprint, self._code, self._status, self.log.epochs)
        write_archive(self.checkpoint, State(config, arrays))

    def _resume(self, optimizer: torch.optim.Optimizer) -> None:
        if self.checkpoint is None or not os.path.exists(self.checkpoint):
            return
        stored = read_archive(self.checkpoint, CheckpointConfig)
        header, arrays = stored.config, stored.arrays
        if header.fingerprint != self.fingerprint:
            warn(f"{self.checkpoint} is of other settings or data; training starts anew")
            return
        if module := first_change(header.code):
            warn(f"{module} has changed since {self.checkpoint} was written; training starts anew")
            return
        self._code = header.code | self._code
        load_arrays(self._weights, section("weights", arrays))
        load_arrays(self._average, section("average", arrays))
        for key, array in section("moments", arrays).items():
            name, kind = key.rsplit(" ", 1)
            weight = self._weights[name]
            optimizer.state[weight][kind] = torch.tensor(array, device=weight.device)
        self.learner.restore(section("state", arrays))
        self._best, self._status = section("best", arrays), header.status
        self.log.epochs[:] = header.history
        self.progress.say(f"Resuming after epoch {self._status['epoch']}, from {self.checkpoint}")
