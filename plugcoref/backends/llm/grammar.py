"""What may come next in an answer: the next word of the text, or a well-formed tag."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...formats.tagged import escape
from ...lang.en import ENGLISH
from ...lang.en.words import PRONOUNS
from ...syntax.guessing import guess_upos
from .prompts import Prompt, Prompting

END = "\0"  # stands for the token that ends a reply
_MAX_DEPTH = 4
_MAX_ZEROS = 2


class GrammarState(NamedTuple):
    stage: str  # "text", "done", or the kind of tag that is waiting for its number
    words: int  # that are copied
    highest: int  # entity number so far
    open: tuple[tuple[int, int], ...] = ()  # the number and first word of each open mention
    tags: str = ""  # on the latest word: s(ingle), o(pening), c(losing) and z(ero)
    closed: int = -1  # the first word of the mention that closed last


Option = tuple[tuple[str, ...], GrammarState]


def _likely_mentions(turn: Prompt, heads: bool) -> set[int]:
    """Words that will probably be mentions on their own. A wrong guess only costs time."""
    tags = [*(guess_upos(word, False, ENGLISH) for word in turn.words), "PUNCT"]
    nouns = {
        at
        for at, word in enumerate(turn.words)
        if tags[at] in ("NOUN", "PROPN")
        and not word.endswith(("ed", "ly", "ing"))
        and tags[max(at - 1, 0)] not in ("AUX", "PART")
        and (
            tags[at + 1] not in ("NOUN", "PROPN", "DET", "PRON")
            or turn.words[at + 1].endswith("ed")
        )
    }
    pronouns = {
        at for at, word in enumerate(turn.words) if word.lower() in PRONOUNS.keys() - {"'s"}
    }
    return pronouns | nouns | turn.guesses.keys() if heads else pronouns


class Grammar:
    """Options are pieces of text as `formats.tagged.pieces` cuts them, the likeliest first."""

    def __init__(self, turn: Prompt, prompting: Prompting) -> None:
        self.start = GrammarState("text", 0, len(turn.known))
        self._words = [escape(word, prompting.tags) for word in turn.words]
        self._ends = turn.sentence_ends
        self._xml, self._heads = prompting.tags == "xml", prompting.spans == "heads"
        self._zeros = prompting.zeros
        self._guesses = turn.guesses
        self._likely = _likely_mentions(turn, self._heads)

    def options(self, state: GrammarState) -> list[Option]:
        if state.stage == "done":
            return []
        if state.stage != "text":
            return list(self._numbers(state))
        options = list(self._xml_text(state) if self._xml else self._crac_text(state))
        untagged = not (state.open if self._xml else state.tags)
        if untagged and self._word_of_tag(state) in self._likely:
            options.sort(key=lambda option: option[1].stage != "opening")
        return options

    def _word_of_tag(self, state: GrammarState) -> int:
        return state.words if self._xml else state.words - 1

    def _onward(self, state: GrammarState, gap: str) -> Iterator[Option]:
        if state.words == len(self._words):
            yield (END,), state._replace(stage="done")
        else:
            word = gap + self._words[state.words]
            yield (word,), state._replace(words=state.words + 1, tags="", closed=-1)

    def _may_add_zero(self, state: GrammarState) -> bool:
        return self._zeros and state.words > 0 and state.tags.count("z") < _MAX_ZEROS

    def _closing(self, state: GrammarState) -> GrammarState:
        return state._replace(open=state.open[:-1], tags=state.tags + "c", closed=state.open[-1][1])

    def _xml_text(self, state: GrammarState) -> Iterator[Option]:
        just_opened = bool(state.open) and state.open[-1][1] == state.words
        gap = " " if state.words and not just_opened else ""
        must_close = state.open and not just_opened and (self._heads or state.words in self._ends)
        if not must_close:
            yield from self._onward(state, gap)
            if state.words < len(self._words) and len(state.open) < (
                1 if self._heads else _MAX_DEPTH
            ):
                yield (f"{gap}<e",), state._replace(stage="opening")
            if not just_opened and self._may_add_zero(state):
                yield (" <e",), state._replace(stage="zero")
        repeats = state.open and state.open[-1][1] == state.closed
        if state.open and not just_opened and "z" not in state.tags and (must_close or not repeats):
            yield ("</e", str(state.open[-1][0]), ">"), self._closing(state)

    def _crac_text(self, state: GrammarState) -> Iterator[Option]:
        separator = "," if state.tags else "|"
        must_close = state.open and state.words in self._ends
        if not must_close:
            yield from self._onward(state, " " if state.words else "")
            if self._may_add_zero(state):
                yield (" ##", "|[e"), state._replace(stage="zero")
        if not state.words or "z" in state.tags:
            return
        if not state.tags or ("c" not in state.tags and self._may_open(state)):
            yield (f"{separator}[e",), state._replace(stage="opening")
        repeats = state.open and state.open[-1][1] == state.closed
        if state.open and "o" not in state.tags and (must_close or not repeats):
            yield (f"{separator}e", str(state.open[-1][0]), "]"), self._closing(state)

    def _may_open(self, state: GrammarState) -> bool:
        return not self._heads and state.words not in self._ends and len(state.open) < _MAX_DEPTH

    def _numbers(self, state: GrammarState) -> Iterator[Option]:
        guess = self._guesses.get(self._word_of_tag(state))
        for number in sorted(range(state.highest + 1, 0, -1), key=lambda option: option != guess):
            text, after = (
                str(number),
                state._replace(stage="text", highest=max(number, state.highest)),
            )
            if state.stage == "zero":
                tail = (">", "##", "</e", text, ">") if self._xml else ("]",)
                yield (text, *tail), after._replace(tags=state.tags + "z")
            elif self._xml:
                yield (text, ">"), after._replace(open=(*state.open, (number, state.words)))
            else:
                if not state.tags:
                    yield (text, "]"), after._replace(tags="s")
                if self._may_open(state):
                    opened = (*state.open, (number, state.words - 1))
                    yield (text,), after._replace(open=opened, tags=state.tags + "o")
