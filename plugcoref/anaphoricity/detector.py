"""What the three detectors share: training, the model file, prediction and evaluation."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from importlib import import_module
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

from .._version import __version__
from ..corpus import Document, Mention
from ..corpus.annotation import distinct_mentions
from ..errors import PlugcorefError
from ..extras import require
from ..files import StrPath
from ..formats import Documents, read_documents
from ..models.archive import Arrays, damaged, read_archive, write_archive
from ..progress import Progress
from ..structures.graph import MentionGraph
from .evaluation import evaluate
from .targets import TARGETS, Labelled, detected, labelled

DETECTORS = ("svm", "lstm", "joint")
Floats = npt.NDArray[np.float64]


class Classifier(Protocol):
    """Each detector's module has `fit(config, train, dev, progress)` and `restore(config, arrays)`.

    `fit` adds to `config` what `restore` needs.
    """

    def probabilities(self, graph: MentionGraph) -> Floats: ...

    def arrays(self) -> Arrays: ...


class Detector:
    """From `train` or `load`."""

    def __init__(self, config: Mapping[str, Any], classifier: Classifier) -> None:
        self._config = dict(config)
        self._classifier = classifier

    @property
    def config(self) -> dict[str, Any]:
        return deepcopy(self._config)

    def predict(
        self, document: Document, *, mentions: Iterable[Mention] | None = None
    ) -> list[tuple[Mention, float]]:
        """Each mention, by default from the syntax, with its probability of being anaphoric."""
        if mentions is None:
            graph = detected(document)
        else:
            graph = MentionGraph.of(document, distinct_mentions(document, mentions))
        return list(zip(graph._mentions, self._probabilities(graph).tolist(), strict=True))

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
    return [labelled(g, config["target"], config["mentions"]) for g in read_documents(documents)]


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
    config |= {"target": target, "mentions": mentions}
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
    return Detector(config, classifier)


def restore(config: Mapping[str, Any], arrays: Arrays) -> Detector:
    return Detector(config, _module(config["detector"]).restore(config, arrays))


def load(path: StrPath) -> Detector:
    config, arrays = read_archive(path)
    if config.get("backend") != "anaphoricity":
        raise PlugcorefError("this is a resolver, and no anaphoricity detector", str(path))
    try:
        return restore(config, arrays)
    except (KeyError, ValueError, TypeError, IndexError, AttributeError):
        raise damaged(path) from None
