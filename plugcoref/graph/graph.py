"""The graph that an approach sees, with its nodes and its arcs, which all refer to each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast, overload

import numpy as np
import numpy.typing as npt

from .._ext.nodes import GraphNode
from ..corpus import Document, Mention
from ..corpus.document import member_starts
from ..corpus.hints import Hint
from ..mentions import ATTRIBUTES, MentionTable
from ..mentions.closed_values import CLOSED_VALUES
from ..syntax import Syntax
from ..util.errors import PlugcorefError
from ..util.plugin_errors import plugin_errors
from ..util.registry import imported
from .arrays import CONTAINERS, Flags, Floats, Ints, ReusableCopy, kept_copy
from .blocking import blocked_pairs
from .candidates import FAR, WINDOW, Pairs, grouped, window_pairs

if TYPE_CHECKING:
    import networkx
    from scipy.sparse import csr_matrix

Arc = tuple["GraphMention", "GraphMention"]
MentionFeatures = Mapping[str, Callable[["GraphMention"], object]]

_gold_withheld = ContextVar("gold_withheld", default=False)


class GraphMention(GraphNode):
    """A node of the graph. Each attribute of docs/features.md is an attribute of the object.

    >>> from plugcoref import Document, Mention, MentionGraph
    >>> document = Document.from_sentences([["She", "fed", "the", "cat"]])
    >>> dummy, she = MentionGraph.of(document, [Mention((0,))]).system_mentions
    >>> she.index, she.text, she.type, she.gender, dummy.is_dummy()
    (1, 'She', 'pronoun', 'Fem', True)
    """

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def graph(self) -> MentionGraph: ...

    def __copy__(self) -> GraphMention:
        return self  # it cannot be changed, and is equal to itself alone

    def __deepcopy__(self, memo: object) -> GraphMention:
        return self

    def is_dummy(self) -> bool:
        return self.index == 0

    @property
    def mention(self) -> Mention | None:
        """The nodes and head; None for the dummy."""
        return self.graph._table.mentions[self.index - 1] if self.index else None

    @property
    def text(self) -> str:
        return self.graph._texts[self.index]

    def __getattr__(self, name: str) -> Any:
        if name not in ATTRIBUTES and name not in self.graph._features:
            return imported("plugcoref.cort.members:member")(self, name)
        value = column_of(self.graph, name)[self.index - 1] if self.index else None
        return copy(value) if isinstance(value, CONTAINERS) else value

    def __repr__(self) -> str:
        return f"<mention {self.index} {self.text!r}>" if self.index else "<dummy mention>"

    def is_coreferent_with(self, other: GraphMention) -> bool:
        """In training, whether gold has the two in one entity, or in the relation to be learnt."""
        earlier, later = sorted((self.index, other.index))
        entity = sought_entities(self.graph)[later]
        return bool(entity >= 0 and entity == self.graph._visible_gold().entities[earlier])

    def decision_is_consistent(self, other: GraphMention) -> bool:
        """In training, whether gold agrees with an arc between the two; one may be the dummy."""
        if self.index and other.index:
            return self.is_coreferent_with(other)
        return not anaphoric_nodes(self.graph)[self.index or other.index]

    @property
    def document(self) -> MentionGraph:
        """cort's name for `graph`."""
        return self.graph

    @property
    def attributes(self) -> Mapping[str, Any]:
        """The attributes under cort's names, and with its values."""
        return cast("Mapping[str, Any]", imported("plugcoref.cort.attributes:CortAttributes")(self))


class Gold(NamedTuple):
    """Each node's gold entity as a number, or -1 if it is in none: (nodes,).

    For a relation other than identity, `sought` has the entity that each node's arc is to lead to.
    """

    entities: Ints
    sought: Ints | None = None


class GraphContext:
    """What a graph can ask of the model that made it. This one stands for no model."""

    score_scale: float = 1

    def hints(self) -> tuple[Hint, ...]:
        return ()

    def candidates(self) -> Pairs | None:
        """The backend's own choice of candidate antecedents, if it has one."""
        return None

    def matrix(self, arcs: Arcs) -> csr_matrix[np.float32]:
        raise PlugcorefError("matrix() is for arcs that a backend is given to fit or to score")

    def scored_arcs(self) -> ScoredArcs | None:
        return None


class MentionGraph:
    """A document's mentions as the nodes of a graph, which `extract_substructures` is given.

    Training, prediction and `of` make graphs.
    The lists and arrays that it gives are the caller's own: changing one does not change the graph.

    >>> from plugcoref import Document, Mention
    >>> document = Document.from_sentences([["Ada", "fed", "her", "cat"]])
    >>> graph = MentionGraph.of(document, [Mention((0,)), Mention.span(2, 3), Mention((2,))])
    >>> len(graph), graph.column("head")
    (4, ['ada', 'cat', 'her'])
    """

    def __init__(
        self,
        table: MentionTable,
        features: MentionFeatures | None = None,
        *,
        columns: Mapping[str, Sequence[Any]] | None = None,
        gold: Gold | None = None,
        context: GraphContext | None = None,
    ) -> None:
        self._table = table
        self._features = features or {}
        self._added_columns = dict(columns or {})  # which stand before the table's
        self._gold = gold
        self._context = context or GraphContext()
        self._lent: dict[str | None, ReusableCopy[Any]] = {}

    @classmethod
    def of(cls, document: Document, mentions: Iterable[Mention]) -> MentionGraph:
        """A graph of any mentions, to read their attributes. Its nodes keep their order."""
        return cls(MentionTable(Syntax(document), list(mentions)))

    @staticmethod
    def possible_values(name: str) -> frozenset[str] | None:
        """As text, for a built-in attribute that has few. Any attribute may also be missing."""
        if name not in ATTRIBUTES:
            raise PlugcorefError(f"mentions have no attribute {name!r}")
        return CLOSED_VALUES.get(name)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_"):
                raise AttributeError(name)
            value = vars(self)[name] = imported("plugcoref.cort.members:member")(self, name)
            return value

    def __copy__(self) -> MentionGraph:
        return self  # as its mentions are their own copies

    def __deepcopy__(self, memo: object) -> MentionGraph:
        return self

    def __len__(self) -> int:
        """The number of nodes, the dummy included."""
        return len(self._table.mentions) + 1

    @property
    def document(self) -> Document:
        return self._table.document

    @property
    def system_mentions(self) -> list[GraphMention]:
        """The dummy, then the mentions in text order."""
        mentions = self._lent.get(None)
        if mentions is None or mentions.changed:
            mentions = self._lent[None] = ReusableCopy(self._nodes)
        return mentions

    def column(self, name: str) -> Sequence[Any]:
        """One attribute of every mention but the dummy."""
        column = self._lent.get(name)
        if column is None or column.changed:
            values = column_of(self, name)
            if not isinstance(values, list):
                return values
            copies = [copy(value) if isinstance(value, CONTAINERS) else value for value in values]
            column = self._lent[name] = ReusableCopy(copies)
        return column

    def candidate_arcs(
        self, window: int | None = None, far: int | None = None, *, dummy: bool = True
    ) -> Arcs:
        """One substructure for each anaphor: antecedents from nearest to farthest, then the dummy.

        They are the `window` mentions before it, and up to `far` earlier ones for each of its head,
        string and name parts. With neither given, the backend and the scope choose a bounded set.
        """
        if min(window or 0, far or 0) < 0:
            raise PlugcorefError("window and far must be 0 or more")
        pairs = None
        if window is None and far is None:
            pairs = self._context.candidates()
            if pairs is None and member_starts(self.document):
                pairs = blocked_pairs(self._table)
        if pairs is None:
            reach = WINDOW if window is None else window, FAR if far is None else far
            pairs = window_pairs(self._table, *reach)
        return Arcs(self, *grouped(pairs, len(self), dummy))

    def scored_arcs(self) -> ScoredArcs:
        """For a clusterer: `(arcs, scores)` of the whole search space, chosen or not."""
        scored = self._context.scored_arcs()
        if scored is None:
            raise PlugcorefError("the arcs are not scored yet; scored_arcs() is for clusterers")
        return ScoredArcs(view_for_plugin(scored.arcs), scored.scores.copy())

    @property
    def score_scale(self) -> float:
        """For a clusterer: about how large the backend's scores are, where log-odds have 1."""
        return self._context.score_scale

    @property
    def hints(self) -> tuple[Hint, ...]:
        """For a clusterer: what the user has said of the people in the text."""
        return self._context.hints()

    @property
    def gold_entities(self) -> Ints:
        """In training, each node's gold entity as a number, or -1 if it is in none: (nodes,)."""
        return self._visible_gold().entities.copy()

    def gold_links(self, arcs: Arcs) -> Flags:
        """In training, whether each arc's mentions corefer, or are in the relation to be learnt."""
        sought = sought_entities(self)[arcs.anaphors]
        return (sought >= 0) & (sought == self._visible_gold().entities[arcs.antecedents])  # type: ignore[no-any-return]

    def to_networkx(self) -> networkx.DiGraph[GraphMention]:
        """Edges from anaphor to antecedent: those scored, with `score`, or else the candidates."""
        import networkx

        graph: networkx.DiGraph[GraphMention] = networkx.DiGraph()
        graph.add_nodes_from((node, {"text": node.text}) for node in self._nodes)
        if (scored := self._context.scored_arcs()) is None:
            graph.add_edges_from(self.candidate_arcs())
        else:
            rows = zip(scored.arcs, scored.scores.tolist(), strict=True)
            graph.add_edges_from((*arc, {"score": score}) for arc, score in rows)
        return graph

    @cached_property
    def _nodes(self) -> tuple[GraphMention, ...]:
        return tuple(GraphMention(self, index) for index in range(len(self)))

    @cached_property
    def _texts(self) -> list[str]:
        return ["", *(self.document.text_of(mention.nodes) for mention in self._table.mentions)]

    def _visible_gold(self) -> Gold:
        if self._gold is None or _gold_withheld.get():
            raise PlugcorefError(
                "gold coreference is not available here: extract_substructures, features and "
                "prediction never see it. Use it in extract_training_substructures, gold_arcs or "
                "a cost"
            )
        return self._gold

    @cached_property
    def _anaphoric(self) -> Flags:
        gold, sought = self._visible_gold()
        if sought is not None:
            return sought >= 0
        anaphoric: Flags = gold >= 0
        anaphoric[np.unique(gold, return_index=True)[1]] = False
        return anaphoric


class Arcs(Sequence[Arc]):
    """`(anaphor, antecedent)` pairs of one graph, grouped into substructures.

    `anaphors` and `antecedents` have the shape (arcs,), and are positions in
    `graph.system_mentions`. Substructure `i` is the arcs from `offsets[i]` to `offsets[i + 1]`;
    without offsets, all arcs form one. The arrays of a search space are read-only.

    >>> from plugcoref import Document, Mention, MentionGraph
    >>> document = Document.from_sentences([["Ada", "fed", "her", "cat"]])
    >>> arcs = MentionGraph.of(document, [Mention((0,)), Mention((2,))]).candidate_arcs()
    >>> arcs.anaphors.tolist(), arcs.antecedents.tolist(), arcs.offsets.tolist()
    ([1, 2, 2], [0, 1, 0], [0, 1, 3])
    >>> list(arcs.where(arcs.antecedents > 0))
    [(<mention 2 'her'>, <mention 1 'Ada'>)]
    """

    __slots__ = ("_offsets", "anaphors", "antecedents", "graph")

    def __init__(
        self,
        graph: MentionGraph,
        anaphors: npt.ArrayLike,
        antecedents: npt.ArrayLike,
        offsets: npt.ArrayLike | None = None,
    ) -> None:
        self.graph = graph
        self.anaphors: Ints = _positions(anaphors)
        self.antecedents: Ints = _positions(antecedents)
        self._offsets = None if offsets is None else _positions(offsets)

    @property
    def offsets(self) -> Ints:
        return np.array([0, len(self)], np.int32) if self._offsets is None else self._offsets

    def __len__(self) -> int:
        return len(self.anaphors)

    @overload
    def __getitem__(self, at: int | np.integer[Any]) -> Arc: ...
    @overload
    def __getitem__(self, at: slice | npt.NDArray[Any]) -> Arcs: ...
    def __getitem__(self, at: Any) -> Arc | Arcs:
        if isinstance(at, int | np.integer):
            mentions = self.graph._nodes
            return mentions[self.anaphors[at]], mentions[self.antecedents[at]]
        return Arcs(self.graph, self.anaphors[at], self.antecedents[at])

    def __iter__(self) -> Iterator[Arc]:
        node = self.graph._nodes.__getitem__
        return zip(
            map(node, self.anaphors.tolist()), map(node, self.antecedents.tolist()), strict=True
        )

    def __repr__(self) -> str:
        return f"<{len(self)} arcs in {len(self.offsets) - 1} substructures>"

    def substructures(self) -> Iterator[Arcs]:
        return (self[start:end] for start, end in pairwise(self.offsets.tolist()))

    def by_anaphor(self) -> Arcs:
        """A substructure for each run of arcs with one anaphor."""
        changes = np.flatnonzero(np.diff(self.anaphors, prepend=-1, append=-1))
        return Arcs(self.graph, self.anaphors, self.antecedents, changes if len(self) else [0])

    def by_arc(self) -> Arcs:
        """A substructure for each arc."""
        return Arcs(self.graph, self.anaphors, self.antecedents, np.arange(len(self) + 1))

    def by_document(self) -> Arcs:
        """All arcs in one substructure."""
        return Arcs(self.graph, self.anaphors, self.antecedents)

    def where(self, keep: npt.NDArray[np.bool_]) -> Arcs:
        """The arcs for which `keep` is true, each in the substructure it was in."""
        kept_before = np.concatenate([[0], np.cumsum(keep)])
        return Arcs(
            self.graph, self.anaphors[keep], self.antecedents[keep], kept_before[self.offsets]
        )

    def matrix(self) -> csr_matrix[np.float32]:
        """The features of the model's templates, hashed, with the shape (arcs, 2**20)."""
        return self.graph._context.matrix(self)


class ScoredArcs(NamedTuple):
    """`scores` has the shape (arcs,). With labels, it is the lead of linking over not linking."""

    arcs: Arcs
    scores: Floats


def _positions(values: npt.ArrayLike) -> Ints:
    array = np.asarray(values)
    positions = np.ascontiguousarray(array, np.int32)
    if positions is not array and (positions != array).any():
        raise PlugcorefError("Arcs takes whole numbers: positions in doc.system_mentions")
    return positions


def view_for_plugin(arcs: Arcs) -> Arcs:
    """Frozen arcs for a plugin, which can then replace or reshape its arrays but not ours."""
    return Arcs(arcs.graph, arcs.anaphors[:], arcs.antecedents[:], arcs.offsets[:])


def column_of(graph: MentionGraph, name: str) -> Sequence[Any]:
    """As `column`, but the graph's own values, which must not reach a plugin."""
    if name in graph._added_columns:
        return graph._added_columns[name]
    if name in graph._features:
        with plugin_errors(feature := graph._features[name]), gold_withheld():
            graph._added_columns[name] = [kept_copy(feature(node)) for node in graph._nodes[1:]]
        return graph._added_columns[name]
    if name not in ATTRIBUTES:
        raise PlugcorefError(f"mentions have no attribute {name!r}")
    return graph._table[name]


def sought_entities(graph: MentionGraph) -> Ints:
    """In training, the gold entity that each node's arc is to lead to, or -1: (nodes,)."""
    entities, sought = graph._visible_gold()
    return entities if sought is None else sought


def anaphoric_nodes(graph: MentionGraph) -> Flags:
    """In training, whether an earlier node is in the same gold entity: (nodes,)."""
    graph._visible_gold()
    return graph._anaphoric


@contextmanager
def gold_withheld() -> Iterator[None]:
    """For plugin code that runs in prediction too, so that it cannot come to lean on gold."""
    token = _gold_withheld.set(True)
    try:
        yield
    finally:
        _gold_withheld.reset(token)
