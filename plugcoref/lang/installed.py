"""The installed languages, in the versions that a model asks for."""

from __future__ import annotations

import re
from dataclasses import fields
from functools import cache

from ..util.errors import PlugcorefError
from ..util.plugin_errors import mistake
from ..util.registry import load_all, names_code
from .language import Language

_TAG = re.compile(r"([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]+)*")


def as_language(plugin: object) -> Language:
    """A `Language`, from a module or object with its fields."""
    if isinstance(plugin, Language):
        return plugin
    names = (part.name for part in fields(Language))
    parts = {name: getattr(plugin, name) for name in names if hasattr(plugin, name)}
    if not isinstance(parts.get("code"), str):
        raise mistake(plugin, 'needs a code, such as "nl"', "a language")
    return Language(**parts)


@cache
def installed_languages() -> dict[str, Language]:
    """By their codes."""
    return load_all("languages", as_language, "code")


def check_code(code: str) -> None:
    """One that is not installed must be a language's code, and no other spelling of such a one."""
    if code in (*installed_languages(), "auto"):
        return
    if names_code(code):
        advice = "a language plugin must be installed, in the entry point group plugcoref.languages"
    elif not (tag := _TAG.fullmatch(code)):
        advice = "give one such as en or nb, or auto"
    elif tag[1].lower() in installed_languages() or not tag[1].islower():
        advice = f"give {tag[1].lower()}"
    else:
        return
    raise PlugcorefError(f"language is {code!r}, and must be a language's code: {advice}")


def language_at(code: str, version: int) -> Language:
    latest = installed_languages().get(code)
    if latest is None:
        raise PlugcorefError(f"the model reads the language {code!r}, which is not installed")
    for language in (latest, *latest.earlier_versions):
        if language.version == version:
            return language
    raise PlugcorefError(
        f"the model was trained on version {version} of the language {code!r}, and the installed "
        f"one has version {latest.version} without that among its earlier_versions"
    )
