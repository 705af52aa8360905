"""What plugcoref raises and warns about when the cause is in the user's hands."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping


class PlugcorefError(Exception):
    """A mistake in a file, flag, plugin or model. The message says what to do."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        if self.line is None:
            return f"{self.path}: {self.cause}"
        return f"{self.path}, line {self.line}: {self.cause}"


class FatalError(PlugcorefError):
    """No document's fault, so there is no point in going on to the next."""


class EndpointChanged(FatalError):
    """An endpoint runs another model than it did for the stopped run that is being resumed."""


class DamagedModel(PlugcorefError):
    """A model file that does not hold what its configuration says."""


def damaged(detail: str = "") -> DamagedModel:
    cause = "this is not a plugcoref model, or it is truncated or damaged"
    return DamagedModel(f"{cause}: {detail}" if detail else cause)


class PlugcorefWarning(UserWarning):
    """Something was changed, left out or guessed, and the work went on."""


def warn(message: str) -> None:
    warnings.warn(message, PlugcorefWarning, stacklevel=3)


def quote(text: object, limit: int = 40) -> str:
    """A user's text, short and printable enough for a one-line message."""
    text = str(text)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def either(choices: Iterable[str]) -> str:
    """As in "a, b or c"."""
    *others, last = list(choices) or ["nothing"]
    return f"{', '.join(others)} or {last}" if others else last
