"""Runs a plugin's features over one graph: each once a mention, or once an arc."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

from ..graph import Arcs, GraphMention, MentionGraph
from ..graph.arrays import Floats, kept_copy
from ..graph.graph import MentionFeatures, column_of, gold_withheld
from ..util.errors import PlugcorefError, quote, warn
from ..util.plugin_errors import mistake, plugin_errors
from .arc_memory import ArcMemory
from .values import Values, joined, missing, plain, to_values, unit_vectors

PairFeatures = Mapping[str, Callable[[GraphMention, GraphMention], object]]

_ARCS_AT_ONCE = 8192


class Hooks(Protocol):
    """The parts of an approach that describe mentions and arcs."""

    @property
    def mention_features(self) -> MentionFeatures: ...
    @property
    def pair_features(self) -> PairFeatures: ...
    @property
    def arc_features(self) -> Callable[..., Any] | None: ...


class PluginValues:
    """`memory` and `numbers`, which it gave the nodes, carry pair features over from other graphs.

    `stand_in` is a graph of the same mentions, which pair and arc features are shown instead.
    """

    def __init__(
        self,
        graph: MentionGraph,
        hooks: Hooks,
        memory: ArcMemory | None = None,
        numbers: Sequence[int] | None = None,
        stand_in: MentionGraph | None = None,
    ) -> None:
        self.graph, self.hooks = graph, hooks
        self._shown = graph if stand_in is None else stand_in
        self._pair_memory, self._arc_memory = memory or ArcMemory(), ArcMemory()
        self._numbers = np.arange(len(graph)) if numbers is None else np.array([0, *numbers])
        self._columns: dict[str, Sequence[Any]] = {}
        self._vectors: dict[str, npt.NDArray[np.float32]] = {}

    def column(self, name: str, *, strict: bool = False) -> Sequence[Any]:
        """An attribute of every mention but the dummy, as `plain` values."""
        column = column_of(self.graph, name)
        if name not in self.hooks.mention_features:
            return column
        if name not in self._columns:
            try:
                with _about(self.hooks.mention_features[name], name):
                    self._columns[name] = list(map(plain, column))
            except PlugcorefError as error:
                if strict:
                    raise
                # A stored model may have been trained with such values.
                warn(f"{error}; templates read it as missing")
                self._columns[name] = [None] * len(column)
        return self._columns[name]

    def of_nodes(self, name: str) -> Values:
        """An attribute of every node, which the dummy lacks."""
        return joined([missing(1), to_values(self.column(name))])

    def cosines(self, name: str, arcs: Arcs) -> Floats:
        if name not in self._vectors:
            column = self.column(name)
            with _about(self.hooks.mention_features.get(name), name):
                self._vectors[name] = unit_vectors([None, *column])
        vectors, cosines = self._vectors[name], np.zeros(len(arcs))
        for start in range(0, len(arcs), _ARCS_AT_ONCE):
            chunk = slice(start, start + _ARCS_AT_ONCE)
            ends = vectors[arcs.anaphors[chunk]], vectors[arcs.antecedents[chunk]]
            cosines[chunk] = np.einsum("ij,ij->i", *ends)
        return cosines

    def of_arcs(self, arcs: Arcs) -> dict[str, Values]:
        """Every pair and arc feature, which arcs to the dummy lack. Empty if all are such."""
        is_link = arcs.antecedents > 0
        links, found = arcs.where(is_link), dict[str, Values]()
        if self.hooks.pair_features:
            keys = self._numbers[links.anaphors] << 32 | self._numbers[links.antecedents]
            found |= self._pair_memory.values(keys, lambda new: self._run_pair_features(links[new]))
        if self.hooks.arc_features:
            keys = links.anaphors.astype(np.int64) << 32 | links.antecedents
            found |= self._arc_memory.values(keys, partial(self._run_arc_features, links))
        positions = np.cumsum(is_link) * is_link
        return {name: joined([missing(1), values]).at(positions) for name, values in found.items()}

    def text_of(self, hash: int) -> str:
        """The category of a pair or arc feature that has this hash."""
        return self._pair_memory.texts.get(hash) or self._arc_memory.texts.get(hash, "")

    def _run_pair_features(self, arcs: Arcs) -> dict[str, Values]:
        pairs, found = list(Arcs(self._shown, arcs.anaphors, arcs.antecedents)), {}
        for name, feature in self.hooks.pair_features.items():
            with plugin_errors(feature), gold_withheld():
                results = [kept_copy(feature(*pair)) for pair in pairs]
            with _about(feature, name):
                items = list(map(plain, results))
                if np.ndarray in set(map(type, items)):
                    raise PlugcorefError("gives a vector, where an arc takes one value")
                found[name] = to_values(items, self._pair_memory.texts)
        return found

    def _run_arc_features(self, links: Arcs, new: npt.NDArray[np.intp]) -> dict[str, Values]:
        hook, found = self.hooks.arc_features, {}
        assert hook
        arcs = links.where(np.isin(np.arange(len(links)), new))
        with plugin_errors(hook), gold_withheld():
            result = hook(Arcs(self._shown, arcs.anaphors, arcs.antecedents, arcs.offsets))
        if not isinstance(result, Mapping) or not all(map(is_feature_name, result)):
            raise mistake(hook, f"must return a dict from names to arrays, not {quote(result)}")
        for name, values in result.items():
            if name in self.hooks.pair_features:
                raise mistake(hook, f"returns {name!r}, which is a pair feature already")
            with _about(hook, name):
                found[name] = to_values(_one_an_arc(values, len(new)), self._arc_memory.texts)
        return found


def is_feature_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name != "new"


def _one_an_arc(values: Any, count: int) -> Any:
    if isinstance(values, list | tuple):
        values = list(map(plain, values))
        shape: tuple[int, ...] = (len(values),)
        if np.ndarray in set(map(type, values)):
            raise PlugcorefError("gives vectors, where an arc takes one value")
    else:
        values = np.asarray(values)
        shape, values = values.shape, values.ravel()
    if shape not in ((count,), (count, 1)):
        raise PlugcorefError(f"has the shape {shape}, and needs one value for each of {count} arcs")
    return values


@contextmanager
def _about(function: object, name: str) -> Iterator[None]:
    """Say which feature a value that cannot be used came from."""
    try:
        yield
    except (PlugcorefError, TypeError, ValueError, RuntimeError, OverflowError) as error:
        cause = error.cause if isinstance(error, PlugcorefError) else f"cannot be read: {error}"
        raise mistake(function, cause, f"the feature {name!r}") from None
