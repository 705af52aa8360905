"""The suite for a language."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from itertools import chain

from ..corpus import Annotated
from ..corpus.editing import without_syntax
from ..lang import Language
from ..lang.installed import as_language
from ..mentions import ATTRIBUTES, MentionTable
from ..mentions.closed_values import CLOSED_VALUES
from ..plugins.assembly import find_plugin
from ..plugins.sources import file_of, line_with, names_read
from ..syntax import Conventions, Syntax
from ..util.errors import PlugcorefError, either
from ..util.registry import canonical


def check_language(spec: object, corpus: Sequence[Annotated]) -> list[str]:
    plugin = find_plugin(spec, "languages")
    language, path = as_language(plugin), file_of(plugin, canonical(spec))
    for text, cause in chain(_misnamed(plugin), _wrong_values(language)):
        raise PlugcorefError(cause, *line_with(text, [path]))
    for document, annotation in corpus:
        for variant in (document, without_syntax(document)):
            table = MentionTable(Syntax(variant, Conventions(language)), annotation.mentions)
            for name in ATTRIBUTES:
                table[name]
    return [
        f"the language {language.code!r} has lists of the right values",
        "every attribute can be computed with it",
    ]


def _misnamed(plugin: object) -> Iterator[tuple[str, str]]:
    known = [part.name for part in fields(Language)]
    for name in (
        vars(plugin).keys() - {*known, *names_read(plugin)} if inspect.ismodule(plugin) else ()
    ):
        close = get_close_matches(name, known, n=1, cutoff=0.8)
        if close and not inspect.ismodule(getattr(plugin, name)):
            yield name, f"{name} is no part of a language; did you mean {close[0]}?"


def _wrong_values(language: Language) -> Iterator[tuple[str, str]]:
    """A word by which the line can be found, and the cause."""
    for part in fields(Language):
        words = getattr(language, part.name)
        if isinstance(words, str) and part.name != "code":
            yield part.name, f"{part.name} must be a collection of words, and not one string"
        elif isinstance(words, Collection) and part.name not in ("code", "earlier_versions"):
            for word in (
                word for word in words if not isinstance(word, str) or word != word.lower()
            ):
                yield str(word), f"{part.name} has {word!r}, and takes words in lower case"
    allowed = {
        "determiners": CLOSED_VALUES["definiteness"],
        "numbers": CLOSED_VALUES["number"],
        "genders": CLOSED_VALUES["gender"],
        "semantic_classes": CLOSED_VALUES["semantic_class"],
        "closed_class": CLOSED_VALUES["upos"],
    }
    for name, possible in allowed.items():
        if not isinstance(table := getattr(language, name), Mapping):
            yield name, f"{name} must be a dict from words to {either(sorted(possible))}"
            continue
        for value in set(table.values()) - possible:
            yield str(value), f"{name} has {value!r}, and takes {either(sorted(possible))}"
    agreement = [CLOSED_VALUES[name] | {""} for name in ("person", "number", "gender")]
    for form, pronoun in dict(language.pronouns).items():
        if len(pronoun) != 4 or any(
            value not in possible for value, possible in zip(pronoun[1:], agreement, strict=False)
        ):
            yield (
                form,
                f'the pronoun {form!r} must be as ("he", "3", "Sing", "Masc"), not {pronoun}',
            )
