"""Which parser or rules split the text of a language."""

from __future__ import annotations

import re
from contextlib import suppress

from ..syntax.spelling import UNSPACED
from .icu import IcuSplitter
from .parsing import NoRules, SpacyParser, StanzaParser, TextParser
from .rule_splitter import RuleSplitter
from .rules import splitting_rules

ANY_SCRIPT = "und"  # the language under which ICU goes by the script alone

_SPACY_CODES = {"no": "nb"}
_NEED_MORE = ("ja", "ko", "th", "vi", ANY_SCRIPT)  # for which spaCy has no rules of its own


def load_parser(name: str | None, language: str, dialogue: bool) -> TextParser:
    """With no `name`, spaCy's rules where it has them, which know abbreviations and clitics."""
    if name and name.startswith("stanza:"):
        return StanzaParser(name.removeprefix("stanza:"))
    code = _SPACY_CODES.get(language, language)
    if name:
        return SpacyParser(name, code, dialogue)
    if language not in _NEED_MORE:
        if rules := splitting_rules(code, dialogue):
            return RuleSplitter(rules, dialogue)
        with suppress(NoRules):
            return SpacyParser(None, code, dialogue)
    return IcuSplitter(language)


def is_unspaced(text: str) -> bool:
    """Whether much of it is in a script that has no spaces between its words."""
    sample = text[:2000]
    return not sample.isascii() and 3 * len(re.findall(UNSPACED, sample)) > len(sample)
