"""The attributes of mentions, each computed for a whole document when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from .._ext.columns import take
from .._ext.trees import first_dependents
from ..corpus import Mention
from ..lang import Language
from ..syntax import Syntax
from ..syntax.view import for_language

_Value = TypeVar("_Value")
Attribute = Callable[["MentionTable"], Sequence[Any]]
ATTRIBUTES: dict[str, Attribute] = {}


def attribute(function: Attribute) -> Attribute:
    ATTRIBUTES[function.__name__.rstrip("_")] = function
    return function


class MentionTable:
    """Columns of attributes, with a row for each mention. A missing value is "".

    Tables of the same mentions can share the `columns` that any of them has computed.
    """

    def __init__(
        self,
        syntax: Syntax,
        mentions: Sequence[Mention],
        columns: dict[str, Sequence[Any]] | None = None,
    ) -> None:
        self.syntax = syntax
        self.document = syntax.document
        self.mentions = mentions
        self.heads = [syntax.head_of(m.nodes) if m.head is None else m.head for m in mentions]
        self.nodes = [mention.nodes for mention in mentions]
        self.firsts = [nodes[0] for nodes in self.nodes]
        self.lasts = [nodes[-1] for nodes in self.nodes]
        self._columns = {} if columns is None else columns

    def __getitem__(self, name: str) -> Sequence[Any]:
        if name not in self._columns:
            self._columns[name] = ATTRIBUTES[name](self)
        return self._columns[name]

    @cached_property
    def language(self) -> Language:
        return self.syntax.language

    def at_heads(self, layer: Sequence[Any] | None) -> list[Any]:
        return take(layer, self.heads) if layer else [""] * len(self.heads)

    @cached_property
    def features(self) -> list[Mapping[str, str]]:
        return self.syntax.features_at(self.heads)

    @cached_property
    def dependents(self) -> list[dict[str, int]]:
        """For each head, its first dependent by each relation."""
        return first_dependents(self.syntax.children, self.syntax.relations, self.heads)

    def by_row(self, function: Callable[..., _Value], *columns: Sequence[Any]) -> list[_Value]:
        """`function(language, *row)` for each mention. It is called once for each distinct row."""
        return for_language(function, self.language)(*columns)
