"""The configuration of a model file in the present format version: a section for each component.

A file must have every field, and no other. Whatever an older model does differently is a named
value here, which `upgrade.py` has filled in.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields, is_dataclass
from itertools import starmap
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import msgspec

from ..corpus.scheme import Scheme
from ..history import Epoch, History
from ..lang.installed import language_at
from ..search.entities import EntityConfig
from ..state import State
from ..syntax import Conventions
from ..syntax.conventions import ATTRIBUTE_VERSION, AUTO
from ..util.errors import PlugcorefError, damaged

_Config = TypeVar("_Config")

Layout = Literal["plain", "structured"]
"""Whether raw text is all prose, or may have Markdown, transcripts and unwrapped lines."""


@dataclass(frozen=True)
class Section:
    """A backend or a finder: its name, its recorded settings, and its own `Config` as JSON."""

    name: str
    settings: dict[str, bool | int | float | str | None]
    config: Any


@dataclass(frozen=True)
class TextConfig:
    """How raw text is split into sentences and words."""

    language: str
    layout: Layout = "structured"


@dataclass(frozen=True)
class AttributeConfig:
    """The `Conventions` by which documents are read. The `language` "auto" recognises each."""

    version: int
    language: str
    language_versions: dict[str, int]
    usual_language: str | None


@dataclass(frozen=True)
class SearchConfig:
    """The approach. A `closure` is used wherever its plugins ask for either kind of closure."""

    plugins: dict[str, str]  # by role
    hooks: list[str]  # that training has run
    labels: list[str]
    closure: Literal["transitive_closure", "distinct_names"] | None = None


@dataclass(frozen=True)
class FeatureConfig:
    """A `FeatureSet`."""

    templates: list[str]
    arc_features: list[str]
    knots: dict[str, Annotated[list[float], msgspec.Meta(min_length=1)]]
    as_text: bool


@dataclass(frozen=True)
class DecisionConfig:
    """What was chosen on the dev documents.

    For a relation other than identity, `thresholds` has by its name the share of mentions to link.
    """

    threshold: float | None = None  # the clusterer's
    thresholds: dict[str, float] = field(default_factory=dict)  # the same, across documents
    calibration: tuple[float, float] | None = None  # of the probabilities of links


@dataclass(frozen=True)
class PipelineConfig:
    """The components of a model that searches a graph, beside its backend's."""

    attributes: AttributeConfig
    search: SearchConfig
    features: FeatureConfig
    finder: Section | None  # None where the backend has its own
    entities: EntityConfig | None
    anaphoricity: AnaphoricityConfig | None
    requires: list[str]  # layers of a document
    decisions: DecisionConfig


@dataclass(frozen=True)
class DataSummary:
    """The training data of a model, or of one that it went on from."""

    files: list[str]
    counts: dict[str, int]
    initial_name: str | None
    initial: DataSummary | None


@dataclass(frozen=True)
class Origin:
    """How a model came to be. Prediction reads none of it."""

    plugcoref_version: str
    data: DataSummary
    without: list[str]
    history: list[Epoch]
    kept_epoch: int | None


@dataclass(frozen=True)
class ModelConfig:
    """A model that resolves. An ensemble is its first model, with the others in `members`."""

    kind: ClassVar[str] = "resolver"

    backend: Section
    pipeline: PipelineConfig | None
    text: TextConfig
    scheme: Scheme
    schemes: dict[str, Scheme]  # by training corpus, if there were several
    origin: Origin
    members: list[ModelConfig] = field(default_factory=list)

    @property
    def history(self) -> History:
        return History(self.origin.history, self.backend.settings.get("relation"))

    @property
    def sections(self) -> list[Section]:
        """The backend's, and the finder's if there is one."""
        finder = self.pipeline.finder if self.pipeline else None
        return [self.backend, *filter(None, [finder])]


@dataclass(frozen=True)
class AnaphoricityConfig:
    """An anaphoricity detector: the arguments of its `train`, and what its classifier has made."""

    kind: ClassVar[str] = "anaphoricity"

    plugcoref_version: str
    attributes: AttributeConfig
    detector: str
    target: str
    mentions: str
    surface: bool
    encoder: str | None
    vectors: str | None
    vocabulary: list[str]
    n_iter: int | None
    random_seed: int
    features: list[str] = field(default_factory=list)  # the svm's
    words: list[str] = field(default_factory=list)  # the lstm's
    width: Annotated[int, msgspec.Meta(ge=0)] = 0  # of their vectors
    ranker: ModelConfig | None = None  # the joint detector's


@dataclass(frozen=True)
class CheckpointConfig:
    """A training that is under way."""

    kind: ClassVar[str] = "checkpoint"

    fingerprint: str  # of its settings and data
    code: dict[str, list[str]]
    status: dict[str, Any]
    history: list[Epoch]


ModelFile = State[ModelConfig]


def as_json(config: object) -> Any:
    return json.loads(json.dumps(msgspec.to_builtins(config)))


def typed(raw: Any, cls: type[_Config]) -> _Config:
    """From JSON. What is missing, unknown or of the wrong type is named."""
    try:
        config = msgspec.convert(raw, cls, str_keys=True)
    except msgspec.ValidationError as error:
        raise damaged(f"its configuration is wrong: {error}") from None
    _check_keys(raw, config, "$")
    return config


def _check_keys(raw: Any, read: Any, place: str) -> None:
    """msgspec would give a dataclass its defaults, and pass over a key that it does not know."""
    if is_dataclass(read):
        for key in raw.keys() ^ {each.name for each in fields(read)}:
            verb = "has an unknown" if key in raw else "lacks the"
            raise damaged(f"its configuration {verb} key {place}.{key}")
        for key, value in raw.items():
            _check_keys(value, getattr(read, key), f"{place}.{key}")
    elif isinstance(raw, dict | list) and raw is not read:
        own, others = (each.values() if isinstance(each, dict) else each for each in (raw, read))
        for pair in zip(own, others, strict=True):
            _check_keys(*pair, f"{place}[]")


def conventions_of(config: AttributeConfig) -> Conventions:
    if config.version > ATTRIBUTE_VERSION:
        cause = f"the model reads attributes of version {config.version}; upgrade plugcoref"
        raise PlugcorefError(cause)
    known = tuple(starmap(language_at, config.language_versions.items()))
    conventions = Conventions(None, known, config.version).usually(config.usual_language)
    # A plugin that was installed after the training must not change what the model reads.
    return conventions.choosing(config.language, installed={})


def attribute_config(conventions: Conventions) -> AttributeConfig:
    return AttributeConfig(
        conventions.attribute_version,
        conventions.language.code if conventions.language else AUTO,
        {language.code: language.version for language in conventions.known},
        conventions.usual.code if conventions.usual else None,
    )
