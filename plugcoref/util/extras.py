"""Optional dependencies, and the message for one that is missing."""

from __future__ import annotations

from importlib.util import find_spec

from .errors import FatalError

_MODULES = {
    "neural": ("torch", "transformers", "accelerate"),
    "llm": ("torch", "transformers", "peft"),
    "text": ("spacy",),
    "cluster": ("distributed",),
    "learn": ("sklearn",),
    "cort": ("nltk",),
    "plot": ("matplotlib",),
}


def require(extra: str, purpose: str, *modules: str) -> None:
    """`modules` are those of the extra that this purpose needs; by default, all."""
    if missing := [name for name in modules or _MODULES[extra] if not _is_installed(name)]:
        raise FatalError(
            f"{purpose} needs {', '.join(missing)}, from the extra {extra!r}: "
            f'run pip install ".[{extra}]" in a clone of plugcoref'
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:
        return False
