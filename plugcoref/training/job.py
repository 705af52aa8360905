"""What every backend's training has to do: make examples, tell the user of them, score dev."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..corpus import Annotated, Mention
from ..errors import PlugcorefError, warn
from ..evaluation import Scores, score
from ..models.base import distinct_mentions
from ..models.graph_model import GraphModel, layers_of, syntactic_mentions
from ..progress import Progress
from ..structures.approach import Approach
from ..structures.examples import Example, gold_entities, make_example
from ..structures.graph import MentionGraph
from ..syntax import Syntax


@dataclass(kw_only=True)
class Job:
    config: dict[str, Any]
    approach: Approach
    documents: Iterable[Annotated]
    dev: Sequence[Annotated]
    progress: Progress
    tally: Counter[str] = field(default_factory=Counter)
    layers: Counter[str] = field(default_factory=Counter)

    def default(self, name: str, value: Any) -> Any:
        """The user's setting, or else `value`. The model records whichever it is."""
        if self.config.get(name) is None:
            self.config[name] = value
        return self.config[name]

    def graph(self, gold: Annotated) -> MentionGraph:
        syntax = Syntax(gold.document)
        mentions: Sequence[Mention]
        if self.config["mentions"] == "gold":
            mentions = distinct_mentions(gold.document, gold.annotation.mentions)
        else:
            mentions = syntactic_mentions(syntax)
        return MentionGraph(syntax, mentions, self.approach.mention_features)

    def example(self, gold: Annotated, graph: MentionGraph) -> Example:
        self.tally["documents"] += 1
        self.layers.update(layers_of(gold.document))
        entities = gold_entities(graph.document, graph._mentions, gold, self.tally)
        return make_example(self.approach, graph, entities, self.tally)

    def summarise(self) -> None:
        """Call when all examples are made. Refuses data that nothing can be learnt from."""
        tally = self.tally
        if not tally["documents"]:
            raise PlugcorefError("the training input has no documents")
        if not tally["coreferent mentions"]:
            raise PlugcorefError("the training documents have no coreference to learn from")
        if not tally["learnable substructures"]:
            raise PlugcorefError(
                "the approach makes no substructure with an arc that agrees with gold"
            )
        self.config |= {
            "singletons": 10 * tally["singletons"] > tally["gold entities"],
            "layers": sorted(name for name, n in self.layers.items() if n == tally["documents"]),
            "training_data": dict(tally),
        }
        found = 100 * tally["coreferent mentions found"] / tally["coreferent mentions"]
        self.progress.say(
            f"{tally['documents']:,} documents, {tally['mentions']:,} mentions ({found:.1f}% of the "
            f"coreferent gold ones), {tally['arcs']:,} arcs in {tally['substructures']:,} "
            f"substructures; {tally['anaphors out of reach']:,} anaphors have no correct "
            "antecedent among their arcs"
        )
        if skipped := tally["substructures"] - tally["learnable substructures"]:
            warn(f"{skipped:,} substructures have no arc that agrees with gold, and are skipped")

    def score_dev(self, model: GraphModel, graphs: Sequence[MentionGraph]) -> Scores:
        singletons = self.config["singletons"]
        response = [Annotated(g.document, model._resolve_graph(g, singletons)) for g in graphs]
        return score(self.dev, response)

    def dev_line(self, scores: Scores) -> str:
        gold = ", GOLD mentions" if self.config["mentions"] == "gold" else ""
        parts = ", ".join(f"{name} {scores[name].f1:.2f}" for name in ("muc", "bcub", "ceafe"))
        return f"dev CoNLL F1 {scores.conll:.2f} ({parts}; {scores.protocol}{gold})"
