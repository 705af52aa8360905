"""The mentions of a document: a finder's, and what a plugin's `find_mentions` makes of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import index
from typing import TYPE_CHECKING, Any

from ..blame import blame, mistake
from ..corpus import Document, Mention
from ..corpus.annotation import distinct_mentions, is_well_formed
from ..errors import quote, warn
from ..mentions import syntactic_mentions
from ..mentions.detection import NoTrees
from ..mentions.gaps import with_gaps
from ..syntax import Conventions, Syntax
from ..syntax.tokens import PENN_TO_UPOS
from .stages import Finder, FittedFinder, Found, Request, Task

if TYPE_CHECKING:
    from .loading import Loading
    from .training import Training


class SyntaxFinder(Finder):
    """The noun phrases and pronouns of constituency or dependency trees."""

    @dataclass(frozen=True)
    class Settings:
        pass

    def fit(self, training: Training) -> FittedFinder:
        return FittedFinder(self, self, {})

    def restore(self, loading: Loading) -> Finder:
        return self

    def find(self, syntax: Syntax, request: Request) -> Found:
        mentions = syntactic_mentions(syntax)
        if request.gaps:
            mentions = distinct_mentions(syntax.document, (with_gaps(syntax, m) for m in mentions))
        return Found(syntax.document, syntax, mentions)


SYNTAX = SyntaxFinder()


def find(
    task: Task,
    finder: Finder,
    hook: Callable[..., Any] | None,
    conventions: Conventions,
    request: Request,
) -> Found:
    remembered = request.remembered
    if remembered is not None and not hook and isinstance(finder, SyntaxFinder):
        given = None if task.mentions is None else tuple(task.mentions)
        if (key := (id(task.document), conventions, given, request.gaps)) not in remembered:
            found = find(task, finder, None, conventions, replace(request, remembered=None))
            remembered[key] = found._replace(columns={})
        return remembered[key]
    syntax = Syntax(task.document, conventions)
    if task.mentions is not None:
        return Found(task.document, syntax, task.mentions)
    if hook is None:
        return finder.find(syntax, request)
    try:
        found = finder.find(syntax, request)
    except NoTrees:  # the plugin may need none
        warn("a document has no trees to find mentions in, so find_mentions is given none")
        found = Found(task.document, syntax, [])
    return found._replace(mentions=hooked(hook, found.syntax, found.mentions))


def hooked(hook: Callable[..., Any], syntax: Syntax, found: Sequence[Mention]) -> list[Mention]:
    """What `find_mentions` returns: checked, without repeats, with heads, and in text order."""
    document = syntax.document
    if document.upos is None and not PENN_TO_UPOS.keys().isdisjoint(document.xpos or ()):
        document = replace(document, upos=tuple(syntax.upos))  # one finder then suits both formats
    with blame(hook):
        result = hook(document, list(found))
        if not isinstance(result, Iterable):
            raise mistake(hook, f"must return a list of Mentions, not {quote(result)}")
        mentions = [_checked(hook, document, item) for item in result]
    # Of two with the same nodes the later counts, unless only the earlier has a head.
    mentions.sort(key=lambda mention: mention.head is not None)
    return [
        mention._replace(head=syntax.head_of(mention.nodes)) if mention.head is None else mention
        for mention in distinct_mentions(document, mentions)
    ]


def _checked(hook: object, document: Document, item: object) -> Mention:
    if not isinstance(item, Mention):
        cause = f"must return Mentions, such as Mention.span(first, last), not {quote(item)}"
        raise mistake(hook, cause)
    mention = Mention(
        tuple(map(index, item.nodes)), None if item.head is None else index(item.head)
    )
    if not is_well_formed(mention, len(document)):
        raise mistake(
            hook,
            f"returned {quote(mention, 80)}, which is not ascending nodes of {document.id!r} with "
            f"their head; that document has {len(document)} nodes",
        )
    return mention
