"""From annotated documents to training examples, with a count of what they hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..corpus import Annotated
from ..corpus.annotation import is_prediction
from ..corpus.joining import join_annotated
from ..features import FeatureSet
from ..features.arc_memory import ArcMemory
from ..features.statistics import FeatureStatistics
from ..graph.graph import Gold
from ..mentions import MentionTable
from ..pipeline.instance import Instance
from ..pipeline.pipeline import layers_of
from ..protocols import ArcScorer, DocumentMentions, MentionFinder, TrainingExample
from ..search.examples import gold_of, make_example
from ..settings import other_relation
from ..syntax import Conventions
from ..util.errors import PlugcorefError, warn
from .plan import TrainingPlan
from .templates import ConditionWatch, choose_features

Group = Sequence[Annotated]  # the documents that share a graph

_NEARLY_ALL = 0.9  # of the documents


class ExampleMaker:
    """Makes the examples of one training. Its pass over the corpus also chooses the features."""

    def __init__(self, plan: TrainingPlan) -> None:
        self._plan, self._approach = plan, plan.assembly.approach
        self.features = FeatureSet(mention_features=list(self._approach.mention_features))
        self.entity_templates: list[str] = []
        self.counts, self.languages = Counter[str](), Counter[str]()
        self._layers = Counter[str]()

    def instance(
        self,
        group: Group,
        found: Sequence[DocumentMentions],
        counts: Counter[str],
        memory: ArcMemory | None = None,
        shown: Sequence[DocumentMentions] | None = None,
    ) -> Instance:
        """With its gold entities."""

        def gold(table: MentionTable) -> Gold:
            relation = self._plan.settings.relation
            return gold_of(table.document, table.mentions, join_annotated(group), counts, relation)

        held_out = self._plan.anaphoricity and self._plan.anaphoricity.held_out(group[0])
        return Instance(found, self._approach, held_out, gold=gold, memory=memory, shown=shown)

    def example(self, instance: Instance, counts: Counter[str]) -> TrainingExample:
        features = instance.describe(self.features)
        by_label = make_example(self._approach, instance.arcs, counts)
        return TrainingExample(features, by_label, self._approach)

    def examples(
        self,
        groups: Iterable[tuple[Group, Sequence[DocumentMentions]]],
        templates: str,
        memory: ArcMemory | None,
    ) -> Iterator[TrainingExample]:
        """`features` is chosen by the time that the first is given."""
        approach, described = self._approach, []
        instances: Iterable[Instance] = (self._counted(*group, memory) for group in groups)
        if approach.mention_features or approach.pair_features or approach.arc_features:
            instances = list(instances)
            described = [(instance.values, instance.arcs) for instance in instances]
        statistics = FeatureStatistics(approach, described)
        self.features, self.entity_templates = choose_features(self._plan, templates, statistics)
        watch = ConditionWatch(self._plan, self.features)
        for instance in instances:
            watch.see(instance.graph)
            yield self.example(instance, self.counts)
        watch.report()
        if not self.counts["documents"]:
            raise PlugcorefError("the training input has no documents")
        if (relation := other_relation(self._plan.settings)) and not self.counts[
            f"{relation} anaphors"
        ]:
            raise PlugcorefError(f"the training documents have no {relation} to learn from")
        if not (relation or self.counts["coreferent mentions"]):
            raise PlugcorefError("the training documents have no coreference to learn from")
        if not self.counts["learnable substructures"]:
            raise PlugcorefError(
                "the approach makes no substructure with an arc that agrees with gold"
            )

    def _counted(
        self, group: Group, found: Sequence[DocumentMentions], memory: ArcMemory | None
    ) -> Instance:
        self.counts["documents"] += len(group)
        self.counts.update("documents labelled by a model" for _, a in group if is_prediction(a))
        self.counts["words"] += sum(len(d) - len(d.empty_nodes) for d, _ in group)
        self._layers.update(layer for gold in group for layer in layers_of(gold.document))
        instance = self.instance(group, found, self.counts, memory)
        self.languages.update(part.syntax.language.code for part in found)
        return instance

    def report(self) -> None:
        counts = self.counts
        found = 100 * counts["coreferent mentions found"] / max(1, counts["coreferent mentions"])
        self._plan.progress.say(
            f"{counts['documents']:,} documents, {counts['mentions']:,} mentions ({found:.1f}% of "
            f"the coreferent gold ones), {counts['arcs']:,} arcs in {counts['substructures']:,} "
            f"substructures; {counts['anaphors out of reach']:,} anaphors have no correct "
            "antecedent among their arcs"
        )
        if skipped := counts["substructures"] - counts["learnable substructures"]:
            warn(f"{skipped:,} substructures have no arc that agrees with gold, and are skipped")

    def requires(self, scorer: ArcScorer, finder: MentionFinder) -> list[str]:
        """What the training documents had, and the model will miss in its input."""
        layers = sorted(name for name, n in self._layers.items() if n == self.counts["documents"])
        misses_zeros = self._plan.corpora.scheme().zeros and "zeros" not in finder.provides
        return layers * ("syntax" in scorer.requires) + ["empty_nodes"] * misses_zeros

    def conventions(self) -> Conventions:
        """Knowing only the languages that were met. A model that is not trained has met none."""
        if not self.languages:
            return self._plan.conventions
        [(code, count)] = self.languages.most_common(1)
        usual = code if count >= _NEARLY_ALL * self.languages.total() else None
        return self._plan.conventions.narrowed(self.languages).usually(usual)
