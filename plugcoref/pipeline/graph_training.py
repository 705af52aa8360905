"""What every backend that scores arcs does in training, apart from learning the scores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ..corpus import Annotated
from ..corpus.annotation import distinct_mentions
from ..corpus.joining import join_annotated
from ..errors import PlugcorefError, warn
from ..features import FeatureSet, GraphFeatures
from ..features.arc_memory import ArcMemory
from ..features.survey import Survey
from ..features.weights import unpack
from ..graph.arcs import Ints
from ..lang.installed import installed_languages
from ..mentions import MentionTable
from ..registry import resolve
from ..search.entities import ENTITY_HASH_BITS, EntityScorer
from ..search.examples import Example, gold_entities, make_example
from ..syntax.conventions import AUTO
from .archive import section
from .choosing import GOLD, find_finder
from .corpora import has_singletons
from .default_clusterer import default_clusterer
from .finding import SyntaxFinder, find
from .grouping import annotated_groups
from .instance import Instance
from .preparation import prepared
from .resolver import GraphResolver, layers_of
from .stages import Finder, Fitted, FittedFinder, Found, Request, Scorer, Task
from .stored import conventions_config
from .templates import ConditionWatch, choose_features
from .training import Training

Group = Sequence[Annotated]  # the documents that share a graph

_FEW = 0.01  # of the mentions, as English has zeros in ellipsis
_NEARLY_ALL = 0.9  # of the documents

HOOKS = ("find_mentions", "pair_features", "arc_features", "make_network", "loss")


class GraphTraining:
    """Go through `examples`, call `summarise`, learn, and return `fitted(resolver(scorer))`.

    `templates` names the backend's file of default templates.
    """

    def __init__(self, training: Training, templates: str = "default") -> None:
        self.training, self.settings = training, training.settings
        self.approach = training.assembly.approach
        self.tally = Counter[str]()
        self.features = FeatureSet(mention_features=list(self.approach.mention_features))
        self.summary: Mapping[str, Any] = {}
        """What the model records of its training data."""
        self._default_templates, self._entity_templates = templates, list[str]()
        self._layers, self._languages = Counter[str](), Counter[str]()
        self._zeros = Counter[bool]()  # gold mentions, by whether they are zeros
        if self.settings.mentions == GOLD and self.approach.find_mentions:
            cause = "find_mentions has no effect on gold mentions"
            warn(str(training.assembly.mistake(cause, "find_mentions")))

    def fit_finder(self) -> FittedFinder:
        return find_finder(self.settings.mentions).fit(self.training)

    def groups(self, documents: Iterable[Annotated]) -> Iterator[list[Annotated]]:
        return annotated_groups(documents, self.settings.scope, self.settings.subtopics)

    def find(self, gold: Annotated, finder: Finder) -> Found:
        """The mentions of a training document."""
        hook, conventions = self.approach.find_mentions, self.training.conventions
        task = task_of(gold, self.settings.mentions == GOLD)
        request = Request(
            settings=self.settings, repeated=True, remembered=self.training.remembered
        )
        return find(task, finder, hook, conventions, request)._replace(encoding=None)

    def found_groups(self, finder: Finder) -> Iterator[tuple[Group, list[Found]]]:
        training, settings = self.training, self.settings
        by_rules = isinstance(finder, SyntaxFinder) and not self.approach.find_mentions
        if training.jobs > 1 and by_rules and settings.scope == "document":
            documents = chain.from_iterable(training.corpora.once().values())
            tasks = ((gold, task_of(gold, settings.mentions == GOLD)) for gold in documents)
            results = prepared(tasks, training.conventions, training.jobs)
            for gold, found in training.progress.bar(results, "Reading"):
                yield [gold], [found or self.find(gold, finder)]
            return
        if training.jobs > 1:
            warn("jobs has no effect, since it is for single documents and the syntax's mentions")
        for corpus in training.corpora.once().values():
            for group in training.progress.bar(self.groups(corpus), "Reading"):
                yield group, [self.find(gold, finder) for gold in group]

    def instance(
        self,
        group: Group,
        found: Sequence[Found],
        tally: Counter[str],
        memory: ArcMemory | None = None,
        shown: Sequence[Found] | None = None,
    ) -> Instance:
        """With its gold entities."""

        def gold(table: MentionTable) -> Ints:
            return gold_entities(table.document, table.mentions, join_annotated(group), tally)

        marker = self.training.marker and self.training.marker.held_out(group[0])
        return Instance(found, self.approach, marker, gold=gold, memory=memory, shown=shown)

    def examples(
        self, groups: Iterable[tuple[Group, Sequence[Found]]], memory: ArcMemory | None = None
    ) -> Iterator[tuple[GraphFeatures, Example]]:
        """One graph after another. `features` is chosen by the time that the first is given."""
        approach = self.approach
        instances: Iterable[Instance] = (self._counted(*group, memory) for group in groups)
        surveyed = []
        if approach.mention_features or approach.pair_features or approach.arc_features:
            instances = list(instances)
            surveyed = [(instance.values, instance.arcs) for instance in instances]
        survey = Survey(approach, surveyed)
        self.features, self._entity_templates = choose_features(
            self.training, self._default_templates, survey
        )
        watch = ConditionWatch(self.training, self.features)
        for instance in instances:
            watch.see(instance.graph)
            yield (
                instance.describe(self.features),
                make_example(approach, instance.arcs, self.tally),
            )
        watch.report()

    def _counted(self, group: Group, found: Sequence[Found], memory: ArcMemory | None) -> Instance:
        self.tally["documents"] += len(group)
        self.tally["words"] += sum(len(d) - len(d.empty_nodes) for d, _ in group)
        self._layers.update(layer for gold in group for layer in layers_of(gold.document))
        self._zeros.update(
            mention.head in document.empty_nodes
            for document, annotation in group
            for entity in annotation.entities
            for mention in entity.mentions
        )
        instance = self.instance(group, found, self.tally, memory)
        self._languages.update(part.syntax.language.code for part in found)
        return instance

    def summarise(self, *, quiet: bool = False, **more: Any) -> None:
        """Call when all examples are made. Refuses data that nothing can be learnt from."""
        tally = self.tally
        if not tally["documents"]:
            raise PlugcorefError("the training input has no documents")
        if not tally["coreferent mentions"]:
            raise PlugcorefError("the training documents have no coreference to learn from")
        if not tally["learnable substructures"]:
            cause = "the approach makes no substructure with an arc that agrees with gold"
            raise PlugcorefError(cause)
        summary: dict[str, Any] = {
            "singletons": has_singletons(tally["singletons"], tally["gold entities"]),
            "layers": sorted(name for name, n in self._layers.items() if n == tally["documents"]),
            **self.training.corpora.style(),
            "training_data": dict(tally),
        }
        self.summarise_as(**summary | more)
        if quiet:
            return
        found = 100 * tally["coreferent mentions found"] / tally["coreferent mentions"]
        self.training.progress.say(
            f"{tally['documents']:,} documents, {tally['mentions']:,} mentions ({found:.1f}% of "
            f"the coreferent gold ones), {tally['arcs']:,} arcs in {tally['substructures']:,} "
            f"substructures; {tally['anaphors out of reach']:,} anaphors have no correct "
            "antecedent among their arcs"
        )
        if skipped := tally["substructures"] - tally["learnable substructures"]:
            warn(f"{skipped:,} substructures have no arc that agrees with gold, and are skipped")

    def summarise_as(self, *, singletons: bool, **summary: Any) -> None:
        """`singletons` is what the data suggests, where the user has not said."""
        asked = self.settings.singletons
        self.summary = {"singletons": singletons if asked is None else asked == "keep", **summary}

    def entity_scorer(self) -> EntityScorer | None:
        """One to train, if the approach builds entities. Call it once `features` is chosen."""
        if not self.approach.build_entities:
            return None
        scorer, start = EntityScorer(self.approach, self._entity_templates), self.training.start
        if start and "entity_templates" in start.stored.config:
            arrays = section("entities", start.stored.arrays)
            scorer.weights.array[:] = unpack(ENTITY_HASH_BITS, arrays).array
        return scorer

    def resolver(
        self, finder: Finder, scorer: Scorer, entities: EntityScorer | None = None
    ) -> GraphResolver:
        approach, conventions = self.approach, self.training.conventions
        if clusterer := default_clusterer(self.training.assembly):
            approach = replace(approach, cluster=resolve(clusterer, "clusterers"))
        if self._languages:  # an approach that is not trained has met no documents
            [(code, count)] = self._languages.most_common(1)
            usual = code if count >= _NEARLY_ALL * self._languages.total() else None
            conventions = conventions.narrowed(self._languages).usually(usual)
        return GraphResolver(
            approach=approach,
            conventions=conventions,
            features=self.features,
            finder=finder,
            scorer=scorer,
            entities=entities,
            marker=self.training.marker,
            layers=self.summary["layers"],
            needs_empty_nodes=self._zeros[True] > _FEW * self._zeros.total()
            and not finder.adds_zeros,
        )

    def fitted(self, resolver: GraphResolver, settings: Any, config: Mapping[str, Any]) -> Fitted:
        """`config` is what the backend and its finder need of the model file."""
        assembly, features = self.training.assembly, self.features
        used = ["find_mentions", *getattr(self.training.backend, "hooks", ())]
        used += ["pair_features", "arc_features"] if features.arc_features else []
        recognises = resolver.conventions.language is None
        usual = max(self._languages, key=self._languages.__getitem__, default=None)
        if settings.language == AUTO and usual in installed_languages():
            settings = replace(settings, language=usual)  # which is then how raw text is split
        whole = {
            **conventions_config(resolver.conventions),
            "language": settings.language,
            "recognises_language": recognises,
            "plugins": dict(assembly.names),
            "hooks": [hook for hook in HOOKS if hook in used and getattr(self.approach, hook)],
            "labels": list(self.approach.labels),
            "templates": list(features.templates),
            "arc_features": list(features.arc_features),
            "knots": dict(features.knots),
            **self.summary,
        }
        optional = {
            "default_clusterer": default_clusterer(assembly),
            "anaphoricity_detector": resolver.marker and resolver.marker.config,
            "features_as_text": features.as_text,
            "threshold": resolver.threshold,
            "thresholds": dict(resolver.thresholds),
            "needs_empty_nodes": resolver.needs_empty_nodes,
            "calibration": list(resolver.calibration),
        }
        whole |= {name: value for name, value in optional.items() if value}
        if resolver.entities:
            whole["entity_templates"] = resolver.entities.templates
            whole["entity_hash_bits"] = ENTITY_HASH_BITS
        return Fitted(resolver, settings, whole | dict(config))


def task_of(gold: Annotated, gold_mentions: bool) -> Task:
    document, annotation = gold
    if not gold_mentions:
        return Task(document)
    return Task(document, distinct_mentions(document, annotation.mentions), True)
