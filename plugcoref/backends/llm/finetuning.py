"""LoRA fine-tuning, with the loss on the answers alone."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import peft
import torch

from ...formats.tagged import Tagged, pieces
from ...history import Epoch, EpochLog
from ...state import Arrays
from ...util.errors import PlugcorefError, warn
from ...util.progress import Progress, duration
from ..neural.network.tensors import seeded, to_arrays
from .grammar import END
from .local import adapter_of, load_base, with_lora
from .prompts import Prompt, Prompting
from .settings import LlmSettings

_REPORT_SECONDS = 60


def answer_loss(model: Any, prompt: Sequence[int], answer: Sequence[int]) -> torch.Tensor:
    ids = torch.tensor([[*prompt, *answer]], device=model.device)
    logits = model(input_ids=ids[:, :-1], logits_to_keep=len(answer), use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits[0].float(), ids[0, len(prompt) :])


def finetune(
    settings: LlmSettings,
    revision: str | None,
    prompting: Prompting,
    turns: Sequence[tuple[Prompt, Tagged]],
    progress: Progress,
    log: EpochLog,
) -> tuple[Arrays, dict[str, int]]:
    """The adapter's weights, and how many prompts and tokens they were trained on."""
    model, chat = load_base(settings, revision)
    limit = getattr(model.config.get_text_config(), "max_position_embeddings", 1 << 30)
    if settings.quantize == "4bit":
        model = peft.prepare_model_for_kbit_training(model)
    elif model.device.type == "cuda":
        model.gradient_checkpointing_enable({"use_reentrant": False})
    with seeded(settings.random_seed):
        model = with_lora(model, settings.lora_rank).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0, fused=True)
    rate, budget = settings.learning_rate, 60 * (settings.minutes or float("inf"))
    shuffler = random.Random(settings.random_seed)
    order = [
        t for _ in range(settings.n_iter or 0) for t in shuffler.sample(list(turns), len(turns))
    ]
    started = reported = time.monotonic()
    losses: list[float] = []
    steps = tokens = too_long = 0
    in_epoch: list[float] = []

    def goes_on() -> bool:
        if in_epoch:
            log.add(Epoch(len(log.epochs) + 1, loss=fmean(in_epoch)))
        in_epoch.clear()
        return not log.is_stopped

    for at, (turn, tagged) in enumerate(progress.bar(order, "Fine-tuning", "prompt")):
        done = max(at / len(order), (time.monotonic() - started) / budget)
        if done >= 1 or (at % len(turns) == 0 and not goes_on()):
            break
        prompt = chat.prompt([*prompting.examples, *turn.messages])
        answer = chat.pieces([*pieces(tagged, prompting.tags), END])
        if len(prompt) + len(answer) > limit:
            too_long += 1
            continue
        steps, tokens = steps + 1, tokens + len(prompt) + len(answer)
        optimizer.param_groups[0]["lr"] = rate * min(steps / 10, 1 - 0.95 * done)
        loss = answer_loss(model, prompt, answer)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        in_epoch.append(losses[-1])
        if (now := time.monotonic()) - reported > _REPORT_SECONDS and done:
            left = duration((now - started) * (1 - done) / done)
            progress.say(f"{steps:,} prompts: loss {sum(losses) / len(losses):.3f}; {left} left")
            losses, reported = [], now
    goes_on()
    if too_long:
        cause = f"{too_long:,} prompts are longer than the model's {limit:,} tokens"
        if not steps:
            raise PlugcorefError(f"all {cause}; lower -sentences or -context")
        warn(f"{cause}, and were skipped")
    progress.say(f"Fine-tuned on {steps:,} prompts, {tokens:,} tokens")
    adapter = {key: w.float() for key, w in adapter_of(model).items()}
    return to_arrays(adapter), {"prompts": steps, "tokens": tokens}
