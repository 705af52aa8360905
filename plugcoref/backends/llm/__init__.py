"""Coreference as text generation: a language model copies the text and tags its entities."""

from ...protocols import Trained, TrainingData
from ...search.approach import Approach
from ...state import State
from ...util.errors import warn
from .config import LlmConfig as Config
from .settings import LlmSettings as Settings

__all__ = ["Config", "Settings", "fit", "load", "training_text"]


def fit(data: TrainingData, settings: Settings) -> Trained:
    from .training import fit_resolver

    return fit_resolver(data, settings)


def load(state: State[Config], approach: Approach, settings: Settings) -> Trained:
    from .resolver import LlmResolver

    if settings.endpoint and state.arrays and settings.encoder == state.config.encoder:
        warn(f"the endpoint runs its own {settings.encoder!r}, without this model's fine-tuning")
    return Trained(LlmResolver(state, settings))


def training_text(state: State[Config]) -> dict[str, list[str]]:
    return {"example prompts and answers": [m.get("content", "") for m in state.config.examples]}
