"""Leaving out the templates that read some attributes or comparisons."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ..util.errors import PlugcorefError, either
from .templates import NAMED_COMPARISONS, Atom, Names, parse

GROUPS = {
    f"@{group}": attributes.split()
    for group, attributes in {
        "kind": "type fine_type definiteness name_type upos tag is_list",
        "agreement": "number gender person semantic_class agreement agreement_rank next_pronoun",
        "words": "head lemma stem suffix trigrams first last string length words modifiers "
        "premodifiers specifiers possessor name aliases key core in_name",
        "syntax": "node deprel function parent governor ancestry preposition shape frame depth "
        "clause clause_subject subject_rank",
        "place": "position start end sentence paragraph place opening",
        "context": "previous next previous_tag next_tag nearby_words sentence_words "
        "document_words document_names source register",
        "conversation": "speaker has_speaker addressee participant turn quotation quoted speaks "
        "speech speech_rank role",
        "history": "head_rank string_rank earlier_heads later_heads earlier_string earlier_alias "
        "frequency head_gap core_gap new_modifiers prominence anaphoricity",
    }.items()
}


def without(
    unwanted: Iterable[str], templates: Sequence[str], entity_templates: Sequence[str], names: Names
) -> tuple[list[str], list[str]]:
    """What is left of both lists. A name that removes nothing is an error."""
    readings = {text: _readings(text, names) for text in templates}
    entity_readings = {
        text: {name for word in text.split() for name in _entity_readings(word, names)}
        for text in entity_templates
    }
    read = set[str]().union(*readings.values(), *entity_readings.values())
    left_out = set[str]()
    for name in unwanted:
        meant = {_spelling(each, names) for each in GROUPS.get(name, [name])}
        if not meant & read:
            raise _refusal(name, read)
        left_out |= meant
    kept = [text for text in templates if left_out.isdisjoint(readings[text])]
    if not kept:
        raise PlugcorefError("without leaves no template")
    return kept, [text for text in entity_templates if left_out.isdisjoint(entity_readings[text])]


def _readings(text: str, names: Names) -> set[str]:
    """Each of a template's words, conditions too, and the attributes in them."""
    template = parse(text, names)
    atoms = [*template.atoms, *(atom for atom, _ in template.conditions)]
    return {name for atom in atoms for name in (_word(atom), atom.left, atom.right) if name}


def _entity_readings(word: str, names: Names) -> set[str]:
    try:
        return _readings(word, names)
    except PlugcorefError:  # an atom that only entities have
        return {word, *re.findall(r"[.(](\w+)", word)}


def _word(atom: Atom) -> str:
    return atom.quantity if atom.right else atom.text


def _spelling(name: str, names: Names) -> str:
    """One for `head_match`, `same(key)` and cort's path of it."""
    try:
        [atom] = parse(name := names.rename(name), names).atoms
    except (PlugcorefError, ValueError):  # an attribute alone
        return name
    return _word(atom)


def _refusal(name: str, read: set[str]) -> PlugcorefError:
    if name.startswith("@") and name not in GROUPS:
        return PlugcorefError(f"without names {name!r}, and the groups are {either(GROUPS)}")
    known = (read | NAMED_COMPARISONS.keys() | GROUPS.keys()) - {name}
    hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, known, n=1))
    return PlugcorefError(f"without names {name!r}, which no template reads{hint}")
