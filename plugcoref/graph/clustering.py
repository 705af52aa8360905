"""A clusterer's result that says more than groups of mentions can."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple


class ProbableLink(NamedTuple):
    """A link between two nodes."""

    anaphor: int
    antecedent: int
    probability: float


class AttributedQuotation(NamedTuple):
    """A quotation's first and last word, and a node of each party's entity, or 0."""

    first: int
    last: int
    speaker: int
    addressee: int


class Clustering(NamedTuple):
    """Links with their probabilities, who speaks, and names. A node is a mention's `index`."""

    links: Sequence[ProbableLink]
    quotations: Sequence[AttributedQuotation] = ()
    names: Mapping[int, str] = MappingProxyType({})  # by node, what the user calls its entity
