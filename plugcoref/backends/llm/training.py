"""Makes the llm backend's model: prompting and few-shot examples, and LoRA weights if asked."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import replace
from itertools import chain

from ...formats.tagged import Tagged, render
from ...protocols import Trained, TrainingData
from ...settings import warn_of_idle
from ...state import Arrays, State
from ...util.errors import PlugcorefError, counted
from ...util.extras import require
from .config import LlmConfig
from .prompts import Prompt, Prompting, Session, gold_turns, has_zeros
from .resolver import LlmResolver
from .settings import LlmSettings


def fit_resolver(data: TrainingData, settings: LlmSettings) -> Trained:
    settings, documents = _checked(settings), list(chain.from_iterable(data.documents().values()))
    warn_of_idle(settings, data.given)
    if not any(gold.annotation.entities for gold in documents):
        raise PlugcorefError("the training documents have no coreference to learn from")
    prompting, losses = Prompting.of(settings, zeros=has_zeros(documents)), Counter[str]()
    turns = [t for g in documents for t in gold_turns(g, Session(g.document, prompting), losses)]
    if +losses:
        data.progress.say(f"Tagged text cannot hold {counted(losses)}")
    random.Random(settings.random_seed).shuffle(turns)
    prompting = replace(prompting, examples=_shots(turns, settings.shots, prompting.tags))
    adapter: Arrays = {}
    revision = None
    if settings.n_iter:
        require("llm", "fine-tuning a language model")
        from ..neural.encoder.hub import current_revision
        from .finetuning import finetune

        revision = current_revision(str(settings.encoder))
        adapter, counts = finetune(settings, revision, prompting, turns, data.progress, data.log)
        data.counts.update(counts)
    config = LlmConfig(
        encoder=str(settings.encoder),
        encoder_revision=revision,
        template=prompting.template,
        zeros=prompting.zeros,
        examples=list(prompting.examples),
        remote=settings.endpoint is not None,
    )
    return Trained(LlmResolver(State(config, adapter), settings), settings=settings)


def _checked(settings: LlmSettings) -> LlmSettings:
    if settings.encoder is None:
        example = "HuggingFaceTB/SmolLM2-135M-Instruct"
        raise PlugcorefError(f"name the language model with -encoder, such as {example}")
    if settings.n_iter and settings.endpoint:
        raise PlugcorefError("an endpoint cannot be fine-tuned from here; see convert -to chat")
    if settings.n_iter is None:
        settings = replace(settings, n_iter=0 if settings.endpoint else 1)
    return settings


def _shots(turns: list[tuple[Prompt, Tagged]], count: int, style: str) -> list[dict[str, str]]:
    """Those that link to an earlier entity teach the most."""
    ranked = sorted(turns, key=lambda t: all(s.entity > len(t[0].known) for s in t[1].spans))
    return [
        message
        for turn, answer in ranked[:count]
        for message in (turn.messages[-1], {"role": "assistant", "content": render(answer, style)})
    ]
