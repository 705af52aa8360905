"""What the three detectors share: training, the model file, prediction and evaluation."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from .._version import __version__
from ..corpus import Document, Mention
from ..errors import PlugcorefError
from ..extras import require
from ..files import StrPath
from ..formats import Documents, read_documents
from ..graph import MentionGraph
from ..graph.arcs import Floats
from ..graph.graph import table_of
from ..pipeline.archive import Arrays, read_archive, write_archive
from ..pipeline.stored import Stored, about_file, conventions_config
from ..pipeline.training_text import tell_of_training_text
from ..progress import Progress
from ..syntax import Syntax
from ..syntax.conventions import DEFAULT_CONVENTIONS
from .evaluation import evaluate
from .targets import TARGETS, Labelled, graph_of, labelled

DETECTORS = ("svm", "lstm", "joint")


class Classifier(Protocol):
    """Each detector's module has `fit(config, train, dev, progress)` and `restore(stored)`.

    `fit` adds to `config` what `restore` needs.
    """

    def probabilities(self, graph: MentionGraph) -> Floats: ...

    def arrays(self) -> Arrays: ...


class Detector:
    """From `train` or `load`.

    >>> import plugcoref
    >>> from plugcoref.data import sample_path
    >>> document, _ = next(plugcoref.read(sample_path("dev")))
    >>> mention, probability = train("svm", sample_path("train")).predict(document)[0]
    >>> probability < 0.5  # nothing comes before the first mention
    True
    """

    def __init__(self, config: Mapping[str, Any], classifier: Classifier) -> None:
        self._config = dict(config)
        self._classifier = classifier
        self._conventions = Stored(config, {}).conventions()

    @property
    def config(self) -> dict[str, Any]:
        return deepcopy(self._config)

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
        settings = {name: self._config[name] for name in ("detector", "target", "mentions")}
        return evaluate(examples, decisions) | settings

    def save(self, path: StrPath) -> None:
        write_archive(path, self._config, self._classifier.arrays())

    def _probabilities(self, graph: MentionGraph) -> Floats:
        return self._classifier.probabilities(graph) if len(graph) > 1 else np.zeros(0)


def _module(detector: str) -> Any:
    if detector not in DETECTORS:
        raise PlugcorefError(f"detector is {detector!r}, and must be {' or '.join(DETECTORS)}")
    if detector != "svm":
        require("neural", f"the {detector} detector")
    return import_module(f".{detector}", __package__)


def _examples(documents: Documents, config: Mapping[str, Any]) -> list[Labelled]:
    settings = config["target"], config["mentions"], Stored(config, {}).conventions()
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
    """Train "svm", "lstm" or "joint". The arguments are the flags of `plugcoref-anaphoricity`."""
    if target not in TARGETS or mentions not in ("syntax", "gold"):
        raise PlugcorefError(f"target must be {' or '.join(TARGETS)}, and mentions syntax or gold")
    if detector != "lstm" and (vectors or vocabulary or not surface):
        raise PlugcorefError("vectors, vocabulary and surface apply to the lstm detector alone")
    if (detector == "svm" and (encoder or n_iter)) or (encoder and vectors):
        raise PlugcorefError("encoder and n_iter do not apply to the svm, nor encoder with vectors")
    if (n_iter is not None and n_iter < 1) or not 0 <= random_seed < 2**32:
        raise PlugcorefError("n_iter must be 1 or more, and random_seed from 0 to 2**32 - 1")
    config = {"plugcoref_version": __version__, "backend": "anaphoricity", "detector": detector}
    config |= {"target": target, "mentions": mentions} | conventions_config(DEFAULT_CONVENTIONS)
    settings = {"surface": surface, "encoder": encoder, "n_iter": n_iter}
    settings |= {"vectors": vectors and os.fspath(vectors), "random_seed": random_seed}  # type: ignore[dict-item]
    files = {"vocabulary": [os.fspath(path) for path in vocabulary]}
    return fit({**config, **settings, **files}, documents, dev or (), Progress(progress))


def fit(
    config: dict[str, Any], documents: Documents, dev: Documents, progress: Progress
) -> Detector:
    module = _module(config["detector"])
    examples = _examples(documents, config)
    labels = np.concatenate([np.zeros(0, bool), *(example.labels for example in examples)])
    if labels.all() or not labels.any():
        raise PlugcorefError("training needs mentions that are anaphoric, and others that are not")
    progress.say(f"{len(labels):,} mentions, {labels.mean():.1%} of them {config['target']}")
    classifier = module.fit(config, examples, _examples(dev, config), progress)
    tell_of_training_text(config, progress)
    return Detector(config, classifier)


def restore(stored: Stored) -> Detector:
    stored.expect(target=str, mentions=str)
    return Detector(stored.config, _module(stored.value("detector", str)).restore(stored))


def load(path: StrPath) -> Detector:
    stored = Stored(*read_archive(path))
    with about_file(path):
        if stored.value("backend", str) != "anaphoricity":
            raise PlugcorefError("this is a resolver, and no anaphoricity detector")
        return restore(stored)
