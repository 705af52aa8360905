"""What each stage is to the others. No stage knows more of another than is written here."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..errors import PlugcorefError

if TYPE_CHECKING:
    from ..clusterers.characters.hints import Hint
    from ..corpus import Annotated, Document, Mention
    from ..features import GraphFeatures
    from ..graph.arcs import Arcs, Flags, Floats
    from ..graph.candidates import Pairs
    from ..mentions import MentionTable
    from ..search.entities import EntityVectors
    from ..syntax import Syntax
    from .archive import Arrays
    from .explanation import Explanation
    from .loading import Loading
    from .replies import Replies
    from .training import Training


class Task(NamedTuple):
    """A document to resolve, and its mentions if they are not to be looked for."""

    document: Document
    mentions: list[Mention] | None = None
    mentions_are_gold: bool = False


@dataclass(frozen=True, kw_only=True)
class Request:
    """How to predict. `settings` are the backend's, as they stand for this run."""

    settings: Any
    singletons: bool = False
    scheme: str | None = None
    k_best: int = 0
    first_word_heads: bool = False
    gaps: bool = False  # whether a mention that is found may be discontinuous
    people: tuple[Hint, ...] = ()
    repeated: bool = False  # whether the same documents will come again, so that caching pays
    remembered: Remembered | None = None
    replies: Replies | None = None  # where an endpoint's are kept until the run has finished
    read_ahead: Any = None  # what the scorer has made of this document while it batched several


def request_for(
    config: Mapping[str, Any], settings: Any, singletons: bool | None, scheme: str | None
) -> Request:
    """Predictions follow the annotation of the training corpus that `scheme` names, or of all."""
    schemes, scheme = config.get("schemes", {}), scheme or getattr(settings, "scheme", None)
    if scheme is not None and scheme not in schemes:
        known = f"choose from {', '.join(schemes)}" if schemes else "it has only one"
        raise PlugcorefError(f"the model has no scheme {scheme!r}; {known}")
    style = schemes.get(scheme, config)
    return Request(
        settings=settings,
        singletons=bool(style.get("singletons")) if singletons is None else singletons,
        scheme=scheme,
        first_word_heads=style.get("first_word_heads", False),
        gaps=style.get("gaps", False),
    )


class Found(NamedTuple):
    """Mentions in text order, in a document that may have gained empty nodes for its zeros."""

    document: Document
    syntax: Syntax  # of the document, or of a copy with the layers that the scorer reads
    mentions: Sequence[Mention]
    encoding: Any = None  # what a network made of the document
    columns: dict[str, Sequence[Any]] | None = None  # attributes, kept for the next graph
    tentative: frozenset[Mention] = frozenset()  # those that are mentions only if they are linked


Remembered = dict[Hashable, Found]
"""The mentions and attributes of documents, for the models that come to the same ones."""


class Finder(Protocol):
    adds_zeros: bool = False

    def find(self, syntax: Syntax, request: Request) -> Found: ...

    def joined(self, others: Sequence[Finder]) -> Finder:
        """For an ensemble. If it finds an `encoding`, that is a list with each model's."""
        return self

    def arrays(self) -> Arrays:
        """What the model file keeps of it."""
        return {}


class FittedFinder(NamedTuple):
    finder: Finder
    for_training: Finder  # which may err on the training documents as `finder` will on new ones
    config: Mapping[str, Any]  # what the model file records


class FinderPlugin(Protocol):
    """In the entry point group `plugcoref.mentions`, beside those of `find_mentions` alone."""

    Settings: type

    def fit(self, training: Training) -> FittedFinder: ...

    def restore(self, loading: Loading) -> Finder: ...


class GraphScorer(Protocol):
    """A scorer bound to one graph. It keeps whatever it has computed of that graph."""

    def candidates(self) -> Pairs | None:
        """Its own choice of candidate antecedents, if it has one."""
        return None

    def score(self, arcs: Arcs) -> Floats:
        """The shape is (arcs, labels)."""

    def entity_vectors(self) -> EntityVectors | None:
        """For an approach that builds entities, if it has learnt any."""
        return None


class Scorer(Protocol):
    scale: float = 1  # about how large its scores are
    reads_ahead: bool = False

    def read_ahead(self, tasks: Iterable[Task], request: Request) -> Iterator[tuple[Task, Request]]:
        """Its chance to work on several documents at once. Each gets a request of its own."""
        return ((task, request) for task in tasks)

    def encode(self, found: Found, request: Request) -> Found:
        """What it needs of one document, before the documents of a graph are joined."""
        return found._replace(encoding=None)

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> GraphScorer: ...

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        """For each arc, named parts of its score, if it has any."""
        return [{} for _ in range(len(arcs))]

    def arrays(self) -> Arrays:
        return {}


class Marks(NamedTuple):
    columns: Mapping[str, Sequence[Any]]  # attributes to add
    pruned: Flags | None = None  # the nodes that get no antecedent


class Marker(Protocol):
    """An anaphoricity detector inside a resolver."""

    @property
    def config(self) -> dict[str, Any]: ...

    def mark(self, table: MentionTable) -> Marks: ...

    def held_out(self, gold: Annotated) -> Marker:
        """A like one that never saw this training document."""

    def arrays(self) -> Arrays: ...


class Resolver(Protocol):
    """What a backend makes, and a `Model` runs."""

    def resolve(self, tasks: Iterable[Task], request: Request) -> Iterator[Annotated]:
        """In the order given."""

    def explain(self, task: Task, request: Request) -> Explanation:
        raise PlugcorefError("this model scores no candidates, so it has nothing to explain")

    @property
    def takes_hints(self) -> bool:
        return False

    @property
    def reads_ahead(self) -> bool:
        """Whether it is quicker if it is given many documents at once."""
        return False

    def prepare(self) -> int:
        """Load what the first document would. Returns how many documents it can take at once."""
        return 1

    def arrays(self) -> Arrays: ...


class Fitted(NamedTuple):
    resolver: Resolver
    settings: Any  # with the defaults that depend on the data filled in
    config: Mapping[str, Any]  # what else `restore` needs


class Backend(Protocol):
    """In the entry point group `plugcoref.backends`, beside those of `fit` and `score` alone.

    Every backend is imported to make the flags, so it imports what is heavy inside its methods.
    It may list in `hooks` those of `make_network` and `loss` that it runs. If it can go on from
    `training.start`, it has `inherited_settings(stored)`. With `named_weights(stored, graphs,
    scored_labels)`, it names features for `inspect`. `takes_jobs` says that it reads its documents
    through `GraphTraining.found_groups`, which other processes can help with.
    """

    Settings: type

    def fit(self, training: Training) -> Fitted: ...

    def restore(self, loading: Loading) -> Resolver: ...
