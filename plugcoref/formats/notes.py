"""What a reader left out or did not understand, said once for each file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from ..corpus import Annotated
from ..corpus.document import source_of
from ..util.errors import PlugcorefError, quote, warn

_Read = TypeVar("_Read", Annotated, Annotated | PlugcorefError)
INSIDE_A_WORD = "mention boundaries inside a word"

_NAMED_FIELDS = 12
_by_characters = ContextVar("by_characters", default=False)


class Unmodelled(NamedTuple):
    """The remainder of a format that keeps nothing for its writer: what any writer loses."""

    counts: Mapping[str, int]
    is_raw: bool = False  # whether the file has text alone, and the words are the reader's own

    def contents(self) -> Mapping[str, int]:
        return self.counts


@contextmanager
def read_by_characters() -> Iterator[None]:
    """For documents whose mentions will keep their own characters, whatever the words are."""
    token = _by_characters.set(True)
    try:
        yield
    finally:
        _by_characters.reset(token)


def with_warnings(
    items: Iterable[_Read], path: str, *, wants_coreference: bool = True
) -> Iterator[_Read]:
    counts, first_lines = Counter[str](), dict[str, int]()
    unread: dict[str, None] = {}
    mentions = entities = repeats = 0
    for item in items:
        if isinstance(item, Annotated) and (source := source_of(item.document)):
            own = [m.nodes for entity in item.annotation.entities for m in entity.mentions]
            mentions, entities = mentions + len(own), entities + len(item.annotation.entities)
            repeats += len(own) - len(set(own)) if source.unread else 0
            unread |= dict.fromkeys(source.unread)
            for what, line in source.passed_over:
                counts[what] += 1
                first_lines.setdefault(what, line)
        yield item
    if _by_characters.get():
        del counts[INSIDE_A_WORD]
    if counts:
        kinds = (f"{n:,} {what} (first on line {first_lines[what]})" for what, n in counts.items())
        warn(f"{path}: passed over {'; '.join(kinds)}")
    if unread and wants_coreference and (repeats or mentions == entities != 1):
        names = [*map(quote, list(unread)[:_NAMED_FIELDS]), *["…"] * (len(unread) > _NAMED_FIELDS)]
        cause = "no mentions were found, and these fields were not used"
        if mentions:
            found = f"{repeats:,} spans are there twice" if repeats else "no two mentions corefer"
            cause = f"{found}, and the chains may be in these labels, columns or relations"
        warn(f"{path}: {cause}: {', '.join(names)}")
