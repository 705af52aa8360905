"""Gives a resolver's graphs a detector's scores, as a feature or as pruning."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus import Annotated
from ..errors import PlugcorefError
from ..files import cache_folder
from ..models.archive import Arrays
from ..progress import Progress
from ..structures.graph import MentionGraph
from .detector import Detector, fit, load, restore

if TYPE_CHECKING:
    from ..training.job import Job

FOLDS = 3


class Marker:
    def __init__(self, detector: Detector, prune: float | None) -> None:
        self._detector, self._prune = detector, prune
        self._folds: dict[int, Marker] = {}  # by the id() of a training document

    @classmethod
    def restore(cls, config: Mapping[str, Any], arrays: Arrays) -> Marker:
        return cls(restore(config["anaphoricity_detector"], arrays), config.get("prune"))

    @classmethod
    def for_training(cls, job: Job) -> Marker:
        """Each training document is scored by a detector like the given one that never saw it.

        The given one knows those documents too well, and the resolver would learn to obey it.
        """
        config = job.config
        if config["scope"] != "document":
            raise PlugcorefError("an anaphoricity detector goes with the scope document")
        marker = cls(load(config["anaphoricity"]), config.get("prune"))
        config["anaphoricity_detector"] = marker._detector.config
        documents = [gold for corpus in job.in_memory().values() for gold in corpus]
        if len(documents) < FOLDS:
            raise PlugcorefError(f"cross-validating the detector needs {FOLDS} training documents")
        for fold in range(FOLDS):
            job.progress.say(f"Cross-validating the anaphoricity detector: fold {fold + 1}/{FOLDS}")
            others = [gold for at, gold in enumerate(documents) if at % FOLDS != fold]
            own = cls(_retrained(marker._detector, others), marker._prune)
            marker._folds |= {id(gold.document): own for gold in documents[fold::FOLDS]}
        return marker

    def held_out(self, gold: Annotated) -> Marker:
        return self._folds[id(gold.document)]

    def __call__(self, graph: MentionGraph) -> None:
        probabilities = self._detector._probabilities(graph)
        if self._prune is not None:
            graph._pruned = np.concatenate([[False], probabilities < self._prune])
        else:
            graph._own_columns["anaphoricity"] = (
                np.minimum(9, probabilities // 0.1).astype(int).tolist()
            )

    def arrays(self) -> Arrays:
        return self._detector._classifier.arrays()


def _retrained(detector: Detector, documents: Sequence[Annotated]) -> Detector:
    """Cached, since every approach and seed that is trained on these documents needs the same."""
    digest = hashlib.sha256(json.dumps(detector.config, sort_keys=True).encode())
    for document, annotation in documents:
        layers = document.words, document.parse, document.heads, document.xpos, document.deprels
        digest.update(repr((layers, annotation.entities)).encode())
    path = cache_folder() / "folds" / f"{digest.hexdigest()}.npz"
    try:
        return load(path)
    except PlugcorefError:
        retrained = fit(detector.config, documents, (), Progress())
    path.parent.mkdir(parents=True, exist_ok=True)
    retrained.save(path)
    return retrained
