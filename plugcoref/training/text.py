"""The text of its training data that a model file holds, which its owner may not want to share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..modelfile.config import AnaphoricityConfig, ModelConfig
from ..plugins.backends import find_backend
from ..protocols import HoldsText
from ..util.progress import Progress
from ..util.registry import installed

_SVM_WORDS = ("string ", " lemma ")


def training_text(config: ModelConfig | AnaphoricityConfig) -> dict[str, list[str]]:
    """By where the file has it. That covers an ensemble's members and a resolver's detector."""
    found: dict[str, dict[str, None]] = {}
    for place, texts in _texts(config):
        found.setdefault(place, {}).update(dict.fromkeys(texts))
    return {place: list(texts) for place, texts in found.items() if texts}


def tell_of_training_text(config: ModelConfig | AnaphoricityConfig, progress: Progress) -> None:
    if held := [f"{len(texts):,} {place}" for place, texts in training_text(config).items()]:
        progress.say(
            f"The model holds text of the training data: {'; '.join(held)}. "
            "plugcoref inspect shows it."
        )


def _texts(config: ModelConfig | AnaphoricityConfig) -> Iterator[tuple[str, Sequence[str]]]:
    if isinstance(config, AnaphoricityConfig):
        named = (name.partition(mark)[2] for name in config.features for mark in _SVM_WORDS)
        yield "words of a detector's vocabulary", [*config.words, *filter(None, named)]
        return
    backend = (
        find_backend(config.backend.name) if config.backend.name in installed("backends") else None
    )
    if backend and isinstance(backend.plugin, HoldsText):
        yield from backend.plugin.training_text(backend.state(config.backend, {})).items()
    if config.pipeline and config.pipeline.anaphoricity:
        yield from _texts(config.pipeline.anaphoricity)
    for member in config.members:
        yield from _texts(member)
