"""What a model file says of a language model, beside its settings."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LlmConfig:
    """The arrays of its state are the LoRA weights, if it was fine-tuned."""

    encoder: str  # the language model that it was made with
    encoder_revision: str | None
    template: str
    zeros: bool
    examples: list[dict[str, str]]  # messages
    remote: bool  # whether it was made for an endpoint
