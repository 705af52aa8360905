"""The graph that an approach sees: one node for each mention, after a dummy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from .._ext.nodes import Node
from ..blame import blame
from ..corpus import Document, Mention
from ..corpus.document import member_starts
from ..errors import PlugcorefError
from ..mentions import ATTRIBUTES, MentionTable
from ..syntax import Syntax
from .arcs import Arcs
from .blocking import blocked_pairs
from .candidates import FAR, WINDOW, Pairs, grouped, window_pairs

if TYPE_CHECKING:
    import networkx

MentionFeatures = Mapping[str, Callable[["GraphMention"], object]]


class GraphMention(Node):
    """A node of the graph. Each attribute of docs/features.md is an attribute of the object."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def graph(self) -> MentionGraph: ...

    def is_dummy(self) -> bool:
        return self.index == 0

    @property
    def mention(self) -> Mention | None:
        """The nodes and head; None for the dummy."""
        return self.graph._mentions[self.index - 1] if self.index else None

    @property
    def text(self) -> str:
        mention = self.mention
        return self.graph.document.text_of(mention.nodes) if mention else ""

    def __getattr__(self, name: str) -> Any:
        if name not in ATTRIBUTES and name not in self.graph._features:
            raise AttributeError(f"mentions have no attribute {name!r}")
        return self.graph.column(name)[self.index - 1] if self.index else None

    def __repr__(self) -> str:
        return f"<mention {self.index} {self.text!r}>" if self.index else "<dummy mention>"

    # The rest lets plugins written for cort run.

    @property
    def document(self) -> MentionGraph:
        return self.graph

    @property
    def attributes(self) -> Mapping[str, Any]:
        return _CortAttributes(self)

    def is_coreferent_with(self, other: GraphMention) -> bool:
        gold = self.graph.gold_entities
        return bool(gold[self.index] >= 0 and gold[self.index] == gold[other.index])

    def decision_is_consistent(self, other: GraphMention) -> bool:
        if self.index and other.index:
            return self.is_coreferent_with(other)
        return not self.graph._anaphoric[self.index or other.index]


class _CortAttributes(Mapping[str, Any]):
    """cort's `attributes`, read-only, with its names and, for the closed classes, its values."""

    _NAMES: Mapping[str, str] = {
        "sentence_id": "sentence",
        "grammatical_function": "function",
        "head_as_lowercase_string": "head",
        "citation_form": "key",
    }
    _VALUES: Mapping[str, Mapping[str, str]] = {
        "type": {"name": "NAM", "nominal": "NOM", "demonstrative": "DEM", "verb": "VRB", "": "PRO"},
        "number": {"Sing": "SINGULAR", "Plur": "PLURAL", "": "UNKNOWN"},
        "gender": {"Masc": "MALE", "Fem": "FEMALE", "Neut": "NEUTRAL", "": "UNKNOWN"},
        "semantic_class": {
            "person": "PERSON",
            "numeric": "NUMERIC",
            "object": "OBJECT",
            "": "UNKNOWN",
        },
        "grammatical_function": {"subject": "SUBJECT", "object": "OBJECT", "": "OTHER"},
    }

    def __init__(self, mention: GraphMention) -> None:
        self._node = mention

    def __getitem__(self, name: str) -> Any:
        node, graph = self._node, self._node.graph
        if name == "annotated_set_id":  # from 1, since plugins test its truth
            return int(graph.gold_entities[node.index]) + 1 or None
        if name == "first_in_gold_entity":
            return graph.gold_entities[node.index] >= 0 and not graph._anaphoric[node.index]
        if name == "is_dummy":
            return node.is_dummy()
        if name in ("tokens", "pos"):
            layer = graph.document.words if name == "tokens" else graph._table.syntax.tags
            return [layer[at] for at in (node.mention.nodes if node.mention else ())]
        if name == "tokens_as_lowercase_string":
            return node.text.lower()
        try:
            value = getattr(node, self._NAMES.get(name, name))
        except AttributeError:
            raise KeyError(name) from None
        values = self._VALUES.get(name)
        return values.get(value, values[""]) if values and node.index else value

    def __iter__(self) -> Iterator[str]:
        return iter([*ATTRIBUTES, *self._NAMES, "tokens", "pos", "tokens_as_lowercase_string"])

    def __len__(self) -> int:
        return sum(1 for _ in self)


class MentionGraph:
    """What `extract_substructures` is given. Training, prediction and `of` make graphs."""

    def __init__(
        self, syntax: Syntax, mentions: Sequence[Mention], features: MentionFeatures | None = None
    ) -> None:
        self.document: Document = syntax.document
        self._mentions = mentions
        self._features = features or {}
        self._table = MentionTable(syntax, mentions)
        self._own_columns: dict[str, Sequence[Any]] = {}  # which no other graph may share
        self._gold: npt.NDArray[np.int32] | None = None
        self._scored: tuple[Arcs, npt.NDArray[np.float64]] | None = None  # as links
        self._proposer: Callable[[], Pairs] | None = None  # the backend's own candidates
        self._pruned: npt.NDArray[np.bool_] | None = None  # nodes that get no antecedent
        self._backend_state: Any = None

    @classmethod
    def of(cls, document: Document, mentions: Iterable[Mention]) -> MentionGraph:
        """A graph of any mentions, to read their attributes. Its nodes keep their order."""
        return cls(Syntax(document), list(mentions))

    def __len__(self) -> int:
        """The number of nodes, the dummy included."""
        return len(self._mentions) + 1

    @cached_property
    def system_mentions(self) -> list[GraphMention]:
        """The dummy, then the mentions in text order."""
        return [GraphMention(self, index) for index in range(len(self))]

    def column(self, name: str) -> Sequence[Any]:
        """One attribute of every mention but the dummy."""
        if name in self._features and name not in self._own_columns:
            with blame(feature := self._features[name]):
                self._own_columns[name] = list(map(feature, self.system_mentions[1:]))
        if name in self._own_columns:
            return self._own_columns[name]
        if name not in ATTRIBUTES:
            raise PlugcorefError(f"mentions have no attribute {name!r}")
        return self._table[name]

    def candidate_arcs(
        self, window: int | None = None, far: int | None = None, *, dummy: bool = True
    ) -> Arcs:
        """One substructure for each anaphor: antecedents from nearest to farthest, then the dummy.

        They are the `window` mentions before it, and up to `far` earlier ones for each of its head,
        string and name parts. With neither given, the backend and the scope choose a bounded set.
        """
        if min(window or 0, far or 0) < 0:
            raise PlugcorefError("window and far must be 0 or more")
        if window is None and far is None and self._proposer:
            pairs = self._proposer()
        elif window is None and far is None and member_starts(self.document):
            pairs = blocked_pairs(self._table)
        else:
            reach = WINDOW if window is None else window, FAR if far is None else far
            pairs = window_pairs(self._table, *reach)
        return Arcs(self, *grouped(pairs, len(self), dummy))

    @property
    def gold_entities(self) -> npt.NDArray[np.int32]:
        """In training, a number for each node's gold entity, or -1 if it is in none."""
        if self._gold is None:
            raise PlugcorefError(
                "gold coreference is not available here: extract_substructures and prediction "
                "never see it. Use it in extract_training_substructures, gold_arcs or a cost"
            )
        return self._gold

    @cached_property
    def _anaphoric(self) -> npt.NDArray[np.bool_]:
        """Whether an earlier node is in the same gold entity."""
        anaphoric: npt.NDArray[np.bool_] = self.gold_entities >= 0
        anaphoric[np.unique(self.gold_entities, return_index=True)[1]] = False
        return anaphoric

    def _forget_attributes(self) -> None:
        """Free the memory that is not needed once the graph is encoded."""
        self._table = MentionTable(Syntax(self.document), self._mentions)

    def to_networkx(self) -> networkx.DiGraph[GraphMention]:
        """Edges from anaphor to antecedent: those scored, with `score`, or else the candidates."""
        import networkx

        graph: networkx.DiGraph[GraphMention] = networkx.DiGraph()
        graph.add_nodes_from((node, {"text": node.text}) for node in self.system_mentions)
        if self._scored is None:
            graph.add_edges_from(self.candidate_arcs())
        else:
            arcs, scores = self._scored
            graph.add_edges_from(
                (*arc, {"score": score}) for arc, score in zip(arcs, scores.tolist(), strict=True)
            )
        return graph
