"""What the three detectors share: training, the model file, prediction and evaluation."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from .._version import __version__
from ..corpus import Document, Mention
from ..formats import Documents, read_documents
from ..graph import MentionGraph
from ..graph.access import table_of
from ..graph.arrays import Floats
from ..modelfile.archive import about_file, read_archive, write_archive
from ..modelfile.config import AnaphoricityConfig, as_json, attribute_config, conventions_of
from ..state import State
from ..syntax import Syntax
from ..syntax.conventions import DEFAULT_CONVENTIONS
from ..training.text import tell_of_training_text
from ..util.errors import PlugcorefError
from ..util.extras import require
from ..util.files import StrPath
from ..util.progress import Progress
from .evaluation import evaluate
from .targets import TARGETS, Labelled, graph_of, labelled

DETECTORS = ("svm", "lstm", "joint")


class Classifier(Protocol):
    """Each detector's module has `fit(config, train, dev, progress)` and `load(state)`.

    `fit` returns a state, whose config has gained what `load` needs.
    """

    def probabilities(self, graph: MentionGraph) -> Floats: ...


class Detector:
    """Tells which mentions have an antecedent. `train` and `load` make one.

    >>> import plugcoref
    >>> from plugcoref.data import sample_path
    >>> document, _ = next(plugcoref.read(sample_path("dev")))
    >>> mention, probability = train("svm", sample_path("train")).predict(document)[0]
    >>> probability < 0.5  # nothing comes before the first mention
    True
    """

    def __init__(self, state: State[AnaphoricityConfig], classifier: Classifier) -> None:
        self._state, self._config, self._classifier = state, state.config, classifier
        self._conventions = conventions_of(state.config.attributes)

    @property
    def config(self) -> dict[str, Any]:
        """Everything that it was trained with, as its file has it."""
        return dict(as_json(self._config))

    def predict(
        self, document: Document, *, mentions: Iterable[Mention] | None = None
    ) -> list[tuple[Mention, float]]:
        """Each mention, by default from the syntax, with its probability of being anaphoric."""
        graph = graph_of(Syntax(document, self._conventions), mentions)
        return list(zip(table_of(graph).mentions, self._probabilities(graph).tolist(), strict=True))

    def evaluate(self, documents: Documents) -> dict[str, Any]:
        """What `plugcoref-anaphoricity evaluate -json` prints."""
        examples = _examples(documents, self._config)
        decisions = [self._probabilities(example.graph) > 0.5 for example in examples]
        settings = {
            name: getattr(self._config, name) for name in ("detector", "target", "mentions")
        }
        return evaluate(examples, decisions) | settings

    def save(self, path: StrPath) -> None:
        """Write its file."""
        write_archive(path, self._state)

    def _probabilities(self, graph: MentionGraph) -> Floats:
        return self._classifier.probabilities(graph) if len(graph) > 1 else np.zeros(0)


def _module(detector: str) -> Any:
    if detector not in DETECTORS:
        raise PlugcorefError(f"detector is {detector!r}, and must be {' or '.join(DETECTORS)}")
    if detector != "svm":
        require("neural", f"the {detector} detector")
    return import_module(f".{detector}", __package__)


def _examples(documents: Documents, config: AnaphoricityConfig) -> list[Labelled]:
    settings = config.target, config.mentions, conventions_of(config.attributes)
    return [labelled(gold, *settings) for gold in read_documents(documents)]


def train(
    detector: str,
    documents: Documents,
    *,
    dev: Documents | None = None,
    target: str = "discourse-old",
    mentions: str = "syntax",
    surface: bool = True,
    encoder: str | None = None,
    vectors: StrPath | None = None,
    vocabulary: Sequence[StrPath] = (),
    n_iter: int | None = None,
    random_seed: int = 23,
    progress: bool = False,
) -> Detector:
    """Train an anaphoricity detector.

    Args:
        detector: "svm", "lstm" or "joint".
        documents: Annotated files, or what `plugcoref.read` yields.
        dev: The same, to choose the epoch on.
        target: "discourse-old" is a mention with an antecedent, and "coreferent" any in a chain.
        mentions: "syntax" or "gold".
        surface: Whether the lstm also has the surface features.
        encoder: A Hugging Face model, for the lstm's word vectors or the joint network.
        vectors: A file of word vectors, in place of the lstm's encoder.
        vocabulary: Files whose words the lstm is to know too.
        n_iter: Epochs, 5 by default.
        random_seed: The same seed gives the same detector.
        progress: Whether to print progress on stderr.
    """
    if target not in TARGETS or mentions not in ("syntax", "gold"):
        raise PlugcorefError(f"target must be {' or '.join(TARGETS)}, and mentions syntax or gold")
    if detector != "lstm" and (vectors or vocabulary or not surface):
        raise PlugcorefError("vectors, vocabulary and surface apply to the lstm detector alone")
    if (detector == "svm" and (encoder or n_iter)) or (encoder and vectors):
        raise PlugcorefError("encoder and n_iter do not apply to the svm, nor encoder with vectors")
    if (n_iter is not None and n_iter < 1) or not 0 <= random_seed < 2**32:
        raise PlugcorefError("n_iter must be 1 or more, and random_seed from 0 to 2**32 - 1")
    config = AnaphoricityConfig(
        plugcoref_version=__version__,
        attributes=attribute_config(DEFAULT_CONVENTIONS),
        detector=detector,
        target=target,
        mentions=mentions,
        surface=surface,
        encoder=encoder and os.fspath(encoder),
        vectors=os.fspath(vectors) if vectors else None,
        vocabulary=[os.fspath(path) for path in vocabulary],
        n_iter=n_iter,
        random_seed=random_seed,
    )
    return fit(config, documents, dev or (), Progress(progress))


def fit(
    config: AnaphoricityConfig, documents: Documents, dev: Documents, progress: Progress
) -> Detector:
    module, examples = _module(config.detector), _examples(documents, config)
    labels = np.concatenate([np.zeros(0, bool), *(example.labels for example in examples)])
    if labels.all() or not labels.any():
        raise PlugcorefError("training needs mentions that are anaphoric, and others that are not")
    progress.say(f"{len(labels):,} mentions, {labels.mean():.1%} of them {config.target}")
    state = module.fit(config, examples, _examples(dev, config), progress)
    tell_of_training_text(state.config, progress)
    return restored(state)


def restored(state: State[AnaphoricityConfig]) -> Detector:
    return Detector(state, _module(state.config.detector).load(state))


def load(path: StrPath) -> Detector:
    """Open a detector's file."""
    with about_file(path):
        return restored(read_archive(path, AnaphoricityConfig))
