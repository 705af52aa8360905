"""What the components of a model are to each other. docs/backends.md shows how to write one.

A backend or a finder knows no more of plugcoref's middle than is written here. What is optional is
a small protocol of its own, at the end.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np
import numpy.typing as npt

from .corpus import Annotated, Document, Mention
from .corpus.given_inputs import Task
from .corpus.hints import Hint
from .corpus.scheme import Scheme
from .features import FeatureSet, GraphFeatures
from .graph import Arcs
from .graph.access import table_of
from .graph.arrays import Flags
from .graph.candidates import Pairs
from .graph.graph import view_for_plugin
from .history import Epoch, EpochLog
from .search.approach import Approach, linking_labels
from .search.entities import EntityScorer
from .search.entity_arcs import EntityVectors
from .search.examples import Example, with_costs_for
from .search.space import received_scores
from .state import State
from .syntax import Conventions, Syntax
from .util.errors import PlugcorefError
from .util.files import StrPath
from .util.progress import Progress
from .util.replies import Replies

_Settings = TypeVar("_Settings")
_Config = TypeVar("_Config")


class DocumentMentions(NamedTuple):
    """A document's mentions in text order. It may have gained empty nodes for its zeros."""

    document: Document
    syntax: Syntax  # of the document, or of a copy with the layers that the scorer reads
    mentions: Sequence[Mention]
    encoding: Any = None  # what a network made of the document
    columns: dict[str, Sequence[Any]] | None = None  # attributes, kept for the next graph
    tentative: frozenset[Mention] = frozenset()  # those that are mentions only if they are linked
    types: Sequence[Mapping[str, float]] = ()  # for each mention, its probable types of entity


MentionCache = dict[Hashable, DocumentMentions]
"""The mentions and attributes of documents, for the models that come to the same ones."""


@dataclass(frozen=True, kw_only=True)
class PredictOptions:
    """How to predict. `settings` are the backend's, as they stand for this run."""

    settings: Any = None
    scheme: Scheme = field(default_factory=Scheme)
    scheme_name: str | None = None
    k_best: int = 0
    people: tuple[Hint, ...] = ()
    repeated: bool = False  # whether the same documents will come again, so that caching pays
    mention_cache: MentionCache | None = None
    replies: Replies | None = None  # where an endpoint's are kept until the run has finished
    read_ahead: Any = None  # what a `Batching` scorer has made of this document


class Component(Protocol):
    """A part of a model that has something to store."""

    def state(self) -> State[Any]:
        """What the model file keeps. The plugin's `load` is given it back."""
        return State(None)


@runtime_checkable
class MentionFinder(Component, Protocol):
    """Finds the mentions of a document. Subclass it to get the defaults.

    Attributes:
        provides: Has "zeros" if it adds empty nodes for dropped pronouns.
        is_fixed: Whether it has learnt nothing, so that other models and processes can share it.
    """

    provides: frozenset[str] = frozenset()
    is_fixed: bool = False

    def find(self, syntax: Syntax, options: PredictOptions) -> DocumentMentions:
        """The mentions of `syntax.document`."""


class GraphScorer(Protocol):
    """An `ArcScorer` that is bound to one graph, and keeps what it has computed of that."""

    def score(self, arcs: Arcs) -> npt.ArrayLike:
        """One number for each arc, or with labels the shape (arcs, labels)."""


@runtime_checkable
class ArcScorer(Component, Protocol):
    """Scores the arcs of any graph. Subclass it to get the defaults.

    Attributes:
        requires: Has "syntax" if it reads the input's tags and trees. The model then warns of
            input that lacks a layer which all its training documents had.
        scale: About how large its scores are, where log-odds have 1.
    """

    requires: frozenset[str] = frozenset({"syntax"})
    scale: float = 1

    def bind(self, features: GraphFeatures, mentions: Sequence[DocumentMentions]) -> GraphScorer:
        """For `features.graph`, whose documents are those of `mentions`."""


class Resolver(Protocol):
    """Turns documents into entities, as a pipeline or a language model does."""

    def resolve(self, tasks: Iterable[Task], options: PredictOptions) -> Iterator[Annotated]:
        """In the order given."""

    def prepare(self) -> int:
        """Load what the first document would. Returns how many documents it can take at once."""
        return 1


class WholeResolver(Resolver, Component, Protocol):
    """What a backend makes in place of a scorer, if it searches no graph."""


@dataclass(frozen=True)
class Trained:
    """What a backend has learnt, or has loaded.

    Attributes:
        scorer: The component whose `state` the model file keeps.
        finder: One that is part of the same state. By default, `-mentions` names the finder.
        entities: `TrainingData.entity_scorer()`, if the backend has trained it. By default, the
            weights of entity features are learnt on top of the finished scores.
        settings: The settings, if training has filled in defaults that depend on the data.
    """

    scorer: ArcScorer | WholeResolver
    finder: MentionFinder | None = None
    entities: EntityScorer | None = None
    settings: Any = None


@dataclass(frozen=True)
class TrainedFinder:
    """What a finder's `fit` returns.

    Attributes:
        finder: The one that the model keeps.
        for_training: One that errs on the training documents as `finder` will on new ones.
        settings: As in `Trained`.
    """

    finder: MentionFinder
    for_training: MentionFinder | None = None
    settings: Any = None


@dataclass(frozen=True)
class InitialModel:
    """What the model of `-init` has stored of the component that is being trained."""

    name: str
    state: State[Any]
    settings: Mapping[str, Any]
    templates: Sequence[str]


class TrainingExample:
    """One graph's search space, and what gold says of it. Each array has the shape (arcs,).

    With labels, they are those of the first label that links. `by_label` has all the labels.

    >>> def fit(examples):
    ...     return {"w": sum(e.arcs.matrix().T @ (2.0 * e.consistent - 1) for e in examples)}
    >>> def score(state, arcs):
    ...     return arcs.matrix() @ state["w"]
    """

    def __init__(self, features: GraphFeatures, by_label: Example, approach: Approach) -> None:
        self.features, self.by_label, self._approach = features, by_label, approach
        self._label = linking_labels(approach).index(True)

    @property
    def mentions(self) -> list[DocumentMentions]:
        """The graph's mentions, as `ArcScorer.bind` takes them."""
        table = table_of(self.features.graph)
        return [DocumentMentions(table.document, table.syntax, table.mentions)]

    @cached_property
    def arcs(self) -> Arcs:
        """The search space, with its substructures and its graph."""
        return view_for_plugin(self.by_label.arcs)

    @cached_property
    def consistent(self) -> Flags:
        """Whether gold agrees with the arc."""
        return self.by_label.consistent[:, self._label].copy()

    @cached_property
    def targets(self) -> Flags:
        """The consistent arcs that the approach's `gold_arcs` lets training move toward."""
        return self.by_label.targets[:, self._label].copy()

    @cached_property
    def costs(self) -> npt.NDArray[np.float32]:
        """What the approach's `cost` charges for taking the arc."""
        return self.by_label.costs[:, self._label].copy()

    def costs_for(self, scores: npt.ArrayLike) -> npt.NDArray[np.float32]:
        """As `costs`, for a cost that reads the current scores. `costs` shows it scores of 0."""
        links = linking_labels(self._approach)
        checked = received_scores(self.costs_for, scores, len(self.arcs), links)
        return with_costs_for(self._approach, self.by_label, checked).costs[:, self._label].copy()


class DevScore(NamedTuple):
    """A model's F1 on the dev documents, as a mean over their corpora."""

    conll: float
    line: str  # for the log
    by_scheme: Mapping[str | None, tuple[float, float]]  # CoNLL F1, and that of zeros
    threshold: float | None = None  # the clusterer's best, if it leaves that to be chosen


class TrainingData(Protocol):
    """All that a training loop needs. A simple one calls `examples`, `epochs` and `end_epoch`.

    Attributes:
        approach: The search space, the decoder and the other hooks.
        settings: The backend's, which a finder may read too.
        given: Those settings that the user gave.
        conventions: How documents are read; `Syntax(document, conventions)` takes them.
        features: The model's templates, once the first example has been made.
        dev: The dev documents by corpus. It is empty if there are none.
        initial: What to go on from, for a plugin that has `WarmStart`.
        checkpoint: A file in which a long training may keep its state.
        log: The epochs so far.
        counts: What the model records of its training data, such as its documents and arcs.
        progress: Prints lines and bars, unless the training is to be quiet.
    """

    approach: Approach
    settings: Any
    given: Mapping[str, Any]
    conventions: Conventions
    features: FeatureSet
    dev: Mapping[str, Sequence[Annotated]]
    initial: InitialModel | None
    checkpoint: StrPath | None
    log: EpochLog
    counts: Counter[str]
    progress: Progress

    def documents(self) -> Mapping[str, Sequence[Annotated]]:
        """The training documents by corpus. Call it before `examples`, which streams them."""

    def scheme(self, corpus: str) -> Scheme:
        """How one of those corpora is annotated."""

    def mentions(self, gold: Annotated) -> DocumentMentions:
        """Those that `-mentions` finds in a training document."""

    def examples(
        self,
        mentions: Callable[[Annotated], DocumentMentions] | None = None,
        templates: str = "default",
    ) -> Iterator[TrainingExample]:
        """One for each graph. It may be called again, and then gives the same ones.

        Args:
            mentions: In place of `self.mentions`. These examples are not kept.
            templates: Which built-in list is the default, "default" or "neural".
        """

    def example(
        self,
        group: Sequence[Annotated],
        mentions: Sequence[DocumentMentions],
        scorer: ArcScorer,
        shown: Sequence[DocumentMentions] | None = None,
    ) -> tuple[TrainingExample, GraphScorer]:
        """A new example of documents that share a graph, and the scorer that is bound to it.

        It is for mentions or candidates that change as the scorer learns. `shown` is the same
        mentions with the syntax that plugins' features get to see.
        """

    def entity_scorer(self) -> EntityScorer | None:
        """One to train, if the approach builds entities. Call it after the first example."""

    def epochs(self, count: int) -> Iterator[int]:
        """The numbers from 1 to `count`, or fewer if the user's callback ends the training."""

    def end_epoch(
        self,
        trained: Trained | None,
        *,
        loss: float | None = None,
        updates: int | None = None,
        note: str = "",
    ) -> Epoch:
        """Score the model on dev, print a line, add to the history and call the callback."""

    def evaluate(self, trained: Trained, schemes: Collection[str | None] | None = None) -> DevScore:
        """Only score the model on dev, of which there must be some; or on that of `schemes`."""

    def fingerprint(self) -> str:
        """A digest of the settings, plugins and documents, which a checkpoint must share."""

    def warn_unused(self, names: Iterable[str], reason: str) -> None:
        """Warn of those of these settings that the user gave, and that have nothing to do."""

    def plugin_error(self, cause: str, word: str) -> PlugcorefError:
        """An error at the line of the approach's files that has `word`."""


class Backend(Protocol[_Settings, _Config]):
    """Learns to score arcs. It is a module, a class or an object, which `-backend` names.

    Every installed backend is imported to make the flags, so import what is heavy inside `fit`.

    Attributes:
        Settings: A frozen dataclass, whose fields become flags. It may be left out.
        Config: The type of the `config` in its scorer's state. It may be left out if that is None.
    """

    @property
    def Settings(self) -> type[_Settings]: ...
    @property
    def Config(self) -> type[_Config]: ...

    def fit(self, data: TrainingData, settings: _Settings) -> Trained:
        """Train. `settings` also has those that all backends share, such as `random_seed`."""

    def load(self, state: State[_Config], approach: Approach, settings: _Settings) -> Trained:
        """Make the same again from its scorer's state."""


class FinderPlugin(Protocol[_Settings, _Config]):
    """Trains and loads a `MentionFinder`, as a `Backend` does a scorer. `-mentions` names it."""

    @property
    def Settings(self) -> type[_Settings]: ...
    @property
    def Config(self) -> type[_Config]: ...

    def fit(self, data: TrainingData, settings: _Settings) -> TrainedFinder: ...

    def load(self, state: State[_Config], settings: _Settings) -> MentionFinder: ...


@runtime_checkable
class WarmStart(Protocol):
    """A backend or a finder that can go on from `TrainingData.initial`."""

    def inherited_settings(self, recorded: Mapping[str, Any]) -> Mapping[str, Any]:
        """Of the initial model's settings, those that the new one takes for its defaults."""


@runtime_checkable
class RunsHooks(Protocol):
    """A backend that runs an approach's `make_network` or `loss`, and lists those in `hooks`."""

    hooks: tuple[str, ...]


@runtime_checkable
class HoldsText(Protocol):
    """A backend whose state has text of the training data, which its user is then told of."""

    def training_text(self, state: State[Any]) -> Mapping[str, Sequence[str]]:
        """That text, by a description of where it is. The state's arrays are left out."""


@runtime_checkable
class NamesWeights(Protocol):
    """A backend that has a weight for each feature, which `plugcoref inspect` then lists."""

    def named_weights(
        self,
        state: State[Any],
        graphs: Iterable[tuple[GraphFeatures, Arcs]] | None = None,
        scored_labels: Sequence[bool] = (True,),
    ) -> list[tuple[str, float]] | None:
        """Of the features in `graphs`, or else of those that the state names, if it names any."""


@runtime_checkable
class Encoding(Protocol):
    """A scorer that reads each document before the documents of a graph are joined."""

    def encode(self, found: DocumentMentions, options: PredictOptions) -> DocumentMentions:
        """With what `bind` will need in `encoding`."""


@runtime_checkable
class Batching(Protocol):
    """A scorer that is quicker if it is given many documents at once."""

    def read_ahead(
        self, tasks: Iterable[Task], options: PredictOptions
    ) -> Iterator[tuple[Task, PredictOptions]]:
        """Each task in turn, with options whose `read_ahead` holds the work done for it."""


@runtime_checkable
class Explaining(Protocol):
    """A scorer whose scores are sums of named parts, which the report then shows."""

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        """The parts of each arc's score."""


@runtime_checkable
class Probabilistic(Protocol):
    """A scorer whose scores over its `scale` are log-odds, so that links get probabilities."""

    def usual_calibration(self) -> tuple[float, float] | None:
        """Platt's slope and intercept where no dev data gives any. None means no log-odds."""


@runtime_checkable
class Pruning(Protocol):
    """A `GraphScorer` that chooses what `candidate_arcs()` gives."""

    def candidates(self) -> Pairs | None:
        """The anaphors and the antecedents of those arcs."""


@runtime_checkable
class ScoresEntities(Protocol):
    """A `GraphScorer` that has learnt vectors for an approach that builds entities."""

    def entity_vectors(self) -> EntityVectors | None: ...


@runtime_checkable
class Ensembling(Protocol):
    """A finder that can join those of an ensemble's other models."""

    def joined(self, others: Sequence[MentionFinder]) -> MentionFinder:
        """If the result finds an `encoding`, that is a list with each model's."""
