"""Walks through a document: a prompt for each batch of sentences, and what its answer adds."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from ...corpus import Annotated, Document
from ...corpus.editing import word_positions
from ...formats.tagged import Tagged, TaggedSpan, parse, render
from ...formats.tagged_documents import Mark, aligned_marks, excerpt, marks_of, words_of
from ...lang.en.words import PRONOUNS
from ...util.errors import PlugcorefError, counted, warn
from ...util.files import StrPath, read_lines, write_text
from .settings import PromptSettings

Message = dict[str, str]

_REPRESENTATIVE_WORDS = 8


@dataclass(frozen=True)
class Prompting:
    """All that goes into a prompt, beside the document."""

    template: str
    tags: str
    spans: str
    sentences: int
    context: int
    tracker: int
    zeros: bool = False
    examples: Sequence[Message] = ()

    @classmethod
    def of(cls, settings: PromptSettings, template: str | None = None, **more: Any) -> Prompting:
        """A model holds its `template`. With none, the file that the settings name is read."""
        path = settings.prompt or Path(__file__).with_name("prompt.j2")
        text = "\n".join(read_lines(path)) if template is None else template
        sizes = settings.sentences, settings.context, settings.tracker
        prompting = cls(text, settings.tags, settings.spans, *sizes, **more)
        if template is None:
            try:
                probe = Session(Document.from_sentences([["Zyx"]]), prompting)
                if "Zyx" not in next(probe.turns()).messages[-1]["content"]:
                    raise PlugcorefError("the template never shows {{ text }}")
            except PlugcorefError as error:
                raise PlugcorefError(error.cause, str(path), error.line) from None
        return prompting


class Prompt(NamedTuple):
    """One prompt. Its entity number n stands for the session's `known[n - 1]`."""

    messages: list[Message]
    start: int
    words: Sequence[str]
    sentence_ends: frozenset[int]  # counted in `words`
    known: list[int]
    guesses: Mapping[int, int]  # by word: the number of the entity that it last stood for


class Session:
    def __init__(self, document: Document, prompting: Prompting) -> None:
        self.prompting = prompting
        self.words = words_of(document)
        self.marks: list[Mark] = []
        positions = word_positions(document)
        self._bounds = sorted({0, *(positions[s] for s in document.sentence_starts), positions[-1]})
        self._names: dict[int, Sequence[str]] = {}  # by entity, the least recently met first
        self._latest: dict[str, int] = {}  # the entity of each one-word mention
        self._sizes = Counter[int]()

    def turns(self) -> Iterator[Prompt]:
        """Each must be answered with `accept` before the next is asked for."""
        bounds = self._bounds
        step = self.prompting.sentences or len(bounds)
        for start, end in pairwise([*bounds[:-1:step], bounds[-1]]):
            yield self._turn(start, end)

    def _turn(self, start: int, end: int) -> Prompt:
        prompting, style = self.prompting, self.prompting.tags
        since = max(0, start - prompting.context)
        recent = self.marks[-4 * prompting.context - 1 :]
        tokens, spans = excerpt(self.words, recent, since, start)
        shown = dict.fromkeys(span.entity for span in spans)
        # An entity that has been mentioned twice is far likelier to come again.
        earlier = [entity for entity in reversed(self._names) if entity not in shown]
        ranked = sorted(enumerate(earlier), key=lambda e: e[0] / min(self._sizes[e[1]], 6) ** 2)
        listed = sorted(entity for _, entity in ranked[: prompting.tracker])
        numbers = {entity: number for number, entity in enumerate([*listed, *shown], 1)}
        heads = prompting.spans == "heads"
        sample = [TaggedSpan(0, 0, 1), TaggedSpan(2, 2, 1), TaggedSpan(3 if heads else 2, 3, 2)]
        content = _fill(
            prompting.template,
            text=render(Tagged(self.words[start:end], ()), style),
            context=render(
                Tagged(tokens, [span._replace(entity=numbers[span.entity]) for span in spans]),
                style,
            ),
            entities=[(numbers[e], render(Tagged(self._names[e], ()), style)) for e in listed],
            example=render(Tagged(["Ada", "fed", "her", "cat"], sample), style),
            heads=heads,
            zeros=prompting.zeros,
        )
        messages = [*prompting.examples, {"role": "user", "content": content}]
        ends = frozenset(bound - start for bound in self._bounds if start < bound <= end)
        words = self.words[start:end]
        latest = (self._latest.get(_citation(word), 0) for word in words)
        guesses = {at: numbers[entity] for at, entity in enumerate(latest) if entity in numbers}
        return Prompt(messages, start, words, ends, list(numbers), guesses)

    def accept(self, turn: Prompt, answer: str, repairs: Counter[str]) -> dict[int, int]:
        """Returns the session's entity for each number in the answer."""
        entities = dict(enumerate(turn.known, 1))
        marks = aligned_marks(parse(answer, self.prompting.tags, repairs), turn.words, repairs)
        for first, last, zero, number in sorted(marks):
            if any(first < end <= last for end in turn.sentence_ends):
                repairs["mentions that ran past their sentence"] += 1
                continue
            entity = entities.setdefault(number, len(self._sizes) + 1)
            self.marks.append(Mark(turn.start + first, turn.start + last, zero, entity))
            self._sizes[entity] += 1
            words = turn.words[first : last + 1][:_REPRESENTATIVE_WORDS]
            if first == last and not zero:
                self._latest[_citation(words[0])] = entity
            best = self._names.pop(entity, words)
            self._names[entity] = best if zero else max(best, words, key=_tells)
        return entities


def is_copy(answer: str, turn: Prompt, prompting: Prompting) -> bool:
    """Whether it has most of the prompt's text, as against a refusal or a fragment."""
    tokens, spans = parse(answer, prompting.tags, Counter())
    has_letters = any(map(str.isalnum, "".join(turn.words)))
    given, written = (
        re.findall(r"\w+" if has_letters else r"\S", " ".join(filter(None, words)).casefold())
        for words in (turn.words, tokens)
    )
    matcher = SequenceMatcher(None, written, given, autojunk=len(given) > 5000)
    copied = sum(block.size for block in matcher.get_matching_blocks())
    is_only_quoted = not spans and len(written) > 2 * copied
    return (2 * copied > len(given) or not given) and not is_only_quoted


def _citation(word: str) -> str:
    pronoun = PRONOUNS.get(word.lower())
    return pronoun[0] if pronoun else word.lower()


def _tells(words: Sequence[str]) -> int:
    """How well a mention tells its entity from others: a name, a description, or a pronoun."""
    if len(words) == 1 and words[0].lower() in PRONOUNS:
        return 0
    return 1 + words[-1][:1].isupper()


@lru_cache(maxsize=4)
def _compiled(template: str) -> jinja2.Template:
    # Sandboxed, since a model file holds its template and must not run code.
    return SandboxedEnvironment(undefined=jinja2.StrictUndefined).from_string(template)


def _fill(template: str, **values: object) -> str:
    try:
        return _compiled(template).render(values)
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
        line = getattr(error, "lineno", None)
        raise PlugcorefError(f"the prompt template fails: {error}", None, line) from None


def gold_turns(
    gold: Annotated, session: Session, losses: Counter[str]
) -> Iterator[tuple[Prompt, Tagged]]:
    """Each prompt with its best possible answer. An entity that the prompt lacks starts anew."""
    marks = marks_of(gold, session.prompting.spans == "heads", losses)
    latest: dict[int, int] = {}  # the session's entity for each gold one
    for turn in session.turns():
        tokens, spans = excerpt(session.words, marks, turn.start, turn.start + len(turn.words))
        known = {entity: number for number, entity in enumerate(turn.known, 1)}
        numbers, highest = dict[int, int](), len(known)
        for entity in dict.fromkeys(span.entity for span in spans):
            highest += latest.get(entity) not in known
            numbers[entity] = known.get(latest.get(entity, 0), highest)
        answer = Tagged(tokens, [span._replace(entity=numbers[span.entity]) for span in spans])
        yield turn, answer
        entities = session.accept(turn, render(answer, session.prompting.tags), Counter())
        latest |= {entity: entities[n] for entity, n in numbers.items() if n in entities}


def has_zeros(documents: Sequence[Annotated]) -> bool:
    """Whether zeros are more than one in two hundred mentions."""
    zeros = [m.head in d.empty_nodes for d, annotation in documents for m in annotation.mentions]
    return 200 * sum(zeros) > len(zeros)


def write_examples(path: StrPath, documents: Iterable[Annotated], settings: PromptSettings) -> None:
    """Chat JSON Lines: an object with `messages` for each prompt and its answer."""
    documents, losses = list(documents), Counter[str]()
    prompting = Prompting.of(settings, zeros=has_zeros(documents))
    with write_text(path) as stream:
        for gold in documents:
            for turn, answer in gold_turns(gold, Session(gold.document, prompting), losses):
                reply = {"role": "assistant", "content": render(answer, prompting.tags)}
                record = {"messages": [*turn.messages, reply]}
                stream.write(json.dumps(record, ensure_ascii=False) + "\n")
    if +losses:
        warn(f"{path}: tagged text cannot hold {counted(losses)}")
