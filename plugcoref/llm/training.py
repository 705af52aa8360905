"""Makes the llm backend's model: settings and few-shot examples, and LoRA weights if asked."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ..errors import PlugcorefError, counted
from ..evaluation import score
from ..extras import require
from ..formats.tagged import Tagged, render
from ..models.archive import Arrays
from ..training.job import has_singletons
from .model import LlmModel
from .prompts import Session, Settings, Turn, gold_turns, has_zeros

if TYPE_CHECKING:
    from ..training.job import Job


def train_llm(job: Job) -> LlmModel:
    config, remote = job.config, "endpoint" in job.local
    if "encoder" not in config:
        example = "HuggingFaceTB/SmolLM2-135M-Instruct"
        raise PlugcorefError(f"name the language model with -encoder, such as {example}")
    if job.default("n_iter", 0 if remote else 1) and remote:
        raise PlugcorefError("an endpoint cannot be fine-tuned from here; see convert -to chat")
    documents = [gold for corpus in job.in_memory().values() for gold in corpus]
    sizes = [len(e.mentions) for gold in documents for e in gold.annotation.entities]
    if not sizes:
        raise PlugcorefError("the training documents have no coreference to learn from")
    job.default("singletons", has_singletons(sizes.count(1), len(sizes)))
    settings, losses = Settings.of(config | {"zeros": has_zeros(documents)}), Counter[str]()
    turns = [t for g in documents for t in gold_turns(g, Session(g.document, settings), losses)]
    if +losses:
        job.progress.say(f"Tagged text cannot hold {counted(losses)}")
    random.Random(config["random_seed"]).shuffle(turns)
    settings = replace(settings, examples=_shots(turns, config.get("shots", 0), settings.tags))
    config.pop("prompt", None)
    config |= asdict(settings) | {"remote": remote, "layers": [], "mentions": "learned"}
    adapter: Arrays = {}
    if config["n_iter"]:
        require("llm", "fine-tuning a language model")
        from .finetuning import finetune

        adapter = finetune(job, settings, turns)
    model = LlmModel(config, adapter)
    model._local = dict(job.local)
    for name, key in job.dev.items():
        scores = score(key, model.predict_all(gold.document for gold in key))
        job.progress.say(f"{name} CoNLL F1 {scores.conll:.2f} ({scores.protocol})")
    return model


def _shots(turns: list[tuple[Turn, Tagged]], count: int, style: str) -> list[dict[str, str]]:
    """Those that link to an earlier entity teach the most."""
    ranked = sorted(turns, key=lambda t: all(s.entity > len(t[0].known) for s in t[1].spans))
    return [
        message
        for turn, answer in ranked[:count]
        for message in (turn.messages[-1], {"role": "assistant", "content": render(answer, style)})
    ]
