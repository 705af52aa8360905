"""What a reader left out or did not understand, said once for each file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from ..corpus import Annotated
from ..corpus.document import source_of
from ..util.errors import PlugcorefError, quote, warn

_Read = TypeVar("_Read", Annotated, Annotated | PlugcorefError)
_NAMED_FIELDS = 12


class Unmodelled(NamedTuple):
    """The remainder of a format that keeps nothing for its writer: what any writer loses."""

    counts: Mapping[str, int]

    def contents(self) -> Mapping[str, int]:
        return self.counts


def with_warnings(
    items: Iterable[_Read], path: str, *, wants_coreference: bool = True
) -> Iterator[_Read]:
    counts, first_lines = Counter[str](), dict[str, int]()
    unread: dict[str, None] = {}
    has_mentions = False
    for item in items:
        if isinstance(item, Annotated) and (source := source_of(item.document)):
            has_mentions |= bool(item.annotation.entities)
            unread |= dict.fromkeys(source.unread)
            for what, line in source.passed_over:
                counts[what] += 1
                first_lines.setdefault(what, line)
        yield item
    if counts:
        kinds = (f"{n:,} {what} (first on line {first_lines[what]})" for what, n in counts.items())
        warn(f"{path}: passed over {'; '.join(kinds)}")
    if unread and wants_coreference and not has_mentions:
        names = [*map(quote, list(unread)[:_NAMED_FIELDS]), *["…"] * (len(unread) > _NAMED_FIELDS)]
        cause = "no mentions were found, and these fields were not used"
        warn(f"{path}: {cause}: {', '.join(names)}")
