"""The text of its training data that a model file holds, which its owner may not want to share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..mentions.closed_values import CLOSED_VALUES
from ..progress import Progress
from .stored import Stored

# The values of any other attribute, a user's own too, may be words.
_WORDLESS = CLOSED_VALUES.keys() | set(
    """fine_type name_type agreement tag previous_tag next_tag deprel ancestry shape frame register
    next_pronoun""".split()
)
_SVM_WORDS = ("string ", " lemma ")


def training_text(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """By where the file has it. That covers an ensemble's members and a resolver's detector."""
    found: dict[str, dict[str, None]] = {}
    for place, text in _texts(Stored(config, {})):
        found.setdefault(place, {})[text] = None
    return {place: list(texts) for place, texts in found.items()}


def tell_of_training_text(config: Mapping[str, Any], progress: Progress) -> None:
    if held := [f"{len(texts):,} {place}" for place, texts in training_text(config).items()]:
        progress.say(
            f"The model holds text of the training data: {'; '.join(held)}. "
            "plugcoref inspect shows it."
        )


def _texts(stored: Stored) -> Iterator[tuple[str, str]]:
    for message in stored.value("examples", list[dict[str, str]], []):
        yield "example prompts and answers", message.get("content", "")
    for name in stored.value("feature_names", dict[str, str], {}).values():
        for part in name.rsplit(" [", 1)[0].split(" ∧ "):
            atom, _, value = part.partition("=")
            if _may_be_words(atom, value, stored):
                yield "words in the names of features", value
    if stored.value("detector", str, None):
        for word in stored.value("words", list[str], []):
            yield "words of a detector's vocabulary", word
        for name in stored.value("features", list[str], []):
            if mark := next((mark for mark in _SVM_WORDS if mark in name), None):
                yield "words of a detector's vocabulary", name.partition(mark)[2]
    members = stored.value("members", list[dict], [])  # type: ignore[type-arg]
    for inner in filter(None, [stored.value("anaphoricity_detector", dict, None), *members]):
        yield from _texts(Stored(inner, {}))


def _may_be_words(atom: str, value: str, stored: Stored) -> bool:
    side, _, attribute = atom.partition(".")
    if side in ("ana", "ante"):
        is_open = attribute not in _WORDLESS
    else:  # a comparison has a few outcomes, and a pair feature any value
        is_open = atom in stored.value("arc_features", list[str], [])
    return is_open and any(map(str.isalnum, value)) and value not in ("None", "True", "False")
