"""What every backend's training has to do: make examples, tell the user of them, score dev."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..corpus import Annotated
from ..corpus.annotation import distinct_mentions
from ..corpus.joining import join_annotated
from ..errors import PlugcorefError, warn
from ..files import StrPath
from ..models.base import Task
from ..models.graphs import Found, graph_of, layers_of
from ..models.grouping import groups_of
from ..progress import Progress
from ..structures.approach import Approach
from ..structures.entities import EntityScorer
from ..structures.examples import Example, gold_entities, make_example
from ..structures.graph import MentionGraph
from .heads import with_real_heads

if TYPE_CHECKING:
    from ..anaphoricity.marking import Marker


@dataclass(kw_only=True)
class Job:
    config: dict[str, Any]
    approach: Approach
    corpora: Mapping[str, Iterable[Annotated]]
    dev: Mapping[str, Sequence[Annotated]]
    progress: Progress
    local: Mapping[str, Any] = field(default_factory=dict)  # settings that the model leaves out
    checkpoint: StrPath | None = None
    marker: Marker | None = None
    tally: Counter[str] = field(default_factory=Counter)
    layers: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._votes = {name: Counter[bool]() for name in self.corpora}
        self.corpora = {n: with_real_heads(c, self._votes[n]) for n, c in self.corpora.items()}

    def has_first_word_heads(self, *corpora: str) -> bool:
        return all(self._votes[name][True] > self._votes[name][False] for name in corpora)

    def default(self, name: str, value: Any) -> Any:
        """The user's setting, or else `value`. The model records whichever it is."""
        if self.config.get(name) is None:
            self.config[name] = value
        return self.config[name]

    def in_memory(self) -> dict[str, list[Annotated]]:
        """The corpora, for a backend that goes through them more than once."""
        self.corpora = corpora = {name: list(corpus) for name, corpus in self.corpora.items()}
        return corpora

    def groups(self, documents: Iterable[Annotated]) -> Iterator[list[Annotated]]:
        """The documents that share a graph."""
        scope, subtopics = self.config["scope"], self.config.get("subtopics")
        if scope == "document":
            return ([gold] for gold in documents)
        listed = list(documents)
        groups = groups_of([gold.document for gold in listed], scope, subtopics)
        return ([listed[at] for at in members] for members in groups)

    def task(self, gold: Annotated) -> Task:
        document, annotation = gold
        given = self.config["mentions"] == "gold"
        return Task(document, distinct_mentions(document, annotation.mentions) if given else None)

    def graph(self, group: Sequence[Annotated], found: Sequence[Found]) -> MentionGraph:
        return graph_of(found, self.approach, self.marker and self.marker.held_out(group[0]))

    def example(
        self, group: Sequence[Annotated], graph: MentionGraph, *, counted: bool = True
    ) -> Example:
        tally = self.tally if counted else Counter[str]()
        tally["documents"] += len(group)
        if counted:
            self.layers.update(layer for gold in group for layer in layers_of(gold.document))
        entities = gold_entities(graph.document, graph._mentions, join_annotated(group), tally)
        return make_example(self.approach, graph, entities, tally)

    def entity_scorer(self) -> EntityScorer | None:
        templates = self.config.get("entity_templates")
        return None if templates is None else EntityScorer(self.approach, templates)

    def summarise(self, *, quiet: bool = False) -> None:
        """Call when all examples are made. Refuses data that nothing can be learnt from."""
        tally = self.tally
        if not tally["documents"]:
            raise PlugcorefError("the training input has no documents")
        if not tally["coreferent mentions"]:
            raise PlugcorefError("the training documents have no coreference to learn from")
        if not tally["learnable substructures"]:
            cause = "the approach makes no substructure with an arc that agrees with gold"
            raise PlugcorefError(cause)
        self.default("singletons", has_singletons(tally["singletons"], tally["gold entities"]))
        self.config |= {
            "layers": sorted(name for name, n in self.layers.items() if n == tally["documents"]),
            "first_word_heads": self.has_first_word_heads(*self.corpora),
            "training_data": dict(tally),
        }
        if quiet:
            return
        found = 100 * tally["coreferent mentions found"] / tally["coreferent mentions"]
        self.progress.say(
            f"{tally['documents']:,} documents, {tally['mentions']:,} mentions ({found:.1f}% of "
            f"the coreferent gold ones), {tally['arcs']:,} arcs in {tally['substructures']:,} "
            f"substructures; {tally['anaphors out of reach']:,} anaphors have no correct "
            "antecedent among their arcs"
        )
        if skipped := tally["substructures"] - tally["learnable substructures"]:
            warn(f"{skipped:,} substructures have no arc that agrees with gold, and are skipped")


def has_singletons(singletons: int, entities: int) -> bool:
    """Whether a corpus marks singletons as a rule, and not by accident."""
    return 10 * singletons > entities
