"""What the user knows of the people in a text."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..util.errors import PlugcorefError, either, quote

_GENDERS = {"female": "Fem", "male": "Masc", "other": "Other"}


class Hint(NamedTuple):
    """One person. `gender` is Fem, Masc, Other, or empty if it is not known."""

    name: str
    aliases: tuple[str, ...]  # with the name itself
    gender: str


def spelt(text: str) -> str:
    """So that "Mr Darcy" in a hint is "Mr. Darcy" in the text."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def checked_hints(people: Any) -> tuple[Hint, ...]:
    """From `{"Elizabeth": {"aliases": ["Lizzy"], "gender": "female"}}`."""
    if not isinstance(people, Mapping):
        raise PlugcorefError(f"people must map each name to what is known, not be {quote(people)}")
    hints = tuple(_hint(name, known) for name, known in people.items())
    owners: dict[str, str] = {}
    for name, aliases, _ in hints:
        for alias in aliases:
            if owners.setdefault(spelt(alias), name) != name:
                both = f"{owners[spelt(alias)]!r} and {name!r}"
                raise PlugcorefError(f"people gives the name {alias!r} to both {both}")
    return hints


def _hint(name: Any, known: Any) -> Hint:
    if not isinstance(known, Mapping) or known.keys() - {"aliases", "gender"}:
        cause = f'must have only "aliases" and "gender", and has {quote(known, 60)}'
        raise PlugcorefError(f"in people, {name!r} {cause}")
    aliases, gender = known.get("aliases", []), known.get("gender")
    names: list[Any] = [name, *aliases] if isinstance(aliases, list | tuple | set) else [None]
    if not all(isinstance(alias, str) and spelt(alias) for alias in names):
        raise PlugcorefError(f"in people, {name!r} must be a name with a list of other names")
    if gender not in (None, *_GENDERS):
        raise PlugcorefError(f"in people, the gender of {name!r} must be {either(_GENDERS)}")
    return Hint(name, tuple(names), _GENDERS.get(gender or "", ""))
