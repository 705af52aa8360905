"""The llm backend's settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ...settings import CommonSettings, DeviceSettings
from ...util.settings import setting


@dataclass(frozen=True, kw_only=True)
class PromptSettings:
    """Of the prompts, which other commands make too."""

    tags: Literal["xml", "crac"] = setting("xml", "how entities are written")
    spans: Literal["full", "heads"] = setting("full", "tag whole mentions or their heads")
    sentences: int = setting(4, "sentences a prompt, or 0 for the whole document", at_load=True)
    context: int = setting(250, "words of annotated context", at_load=True)
    tracker: int = setting(30, "earlier entities that a prompt lists", at_load=True)
    prompt: str | None = setting(
        None, "a Jinja2 template in place of the built-in one", metavar="FILE", recorded=False
    )


@dataclass(frozen=True, kw_only=True)
class LlmSettings(DeviceSettings, PromptSettings, CommonSettings):
    """Of the whole backend."""

    encoder: str | None = setting(
        None, "a Hugging Face model or folder, or an endpoint's model", metavar="NAME", at_load=True
    )
    shots: int = setting(0, "examples from the training data in each prompt")

    n_iter: int | None = setting(None, "epochs of fine-tuning (default: 1, and 0 for an endpoint)")
    learning_rate: float = setting(0.0005, "for fine-tuning")
    minutes: float | None = setting(None, "stop fine-tuning after this long", least=0.001)
    lora_rank: int = setting(16, "of the fine-tuned weights", least=1)

    decoding: Literal["constrained", "free"] = setting(
        "constrained", "for a local model", at_load=True
    )
    quantize: Literal["none", "4bit"] = setting("none", "load the base model in 4 bits, on CUDA")

    endpoint: str | None = setting(
        None,
        "an OpenAI-compatible server; it is not kept in the model",
        metavar="URL",
        at_load=True,
        recorded=False,
    )
    concurrency: int = setting(
        4, "documents at an endpoint at once", least=1, at_load=True, recorded=False
    )
    timeout: float = setting(
        120, "seconds to wait for an endpoint", least=0.001, at_load=True, recorded=False
    )

    def idle(self) -> dict[str, str]:
        idle = dict.fromkeys(("concurrency", "timeout"), "there is no endpoint")
        if self.endpoint:
            idle = dict.fromkeys(
                ("decoding", "quantize", "device", "precision"), "an endpoint runs the model"
            )
        tuning = () if self.n_iter else ("learning_rate", "minutes", "lora_rank")
        return idle | dict.fromkeys(tuning, "nothing is fine-tuned")
