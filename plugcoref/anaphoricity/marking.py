"""Gives a resolver's graphs a detector's scores, as a feature or as pruning."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..cache import Cache, Key
from ..corpus import Annotated
from ..corpus.document import contents_of
from ..errors import PlugcorefError
from ..graph import MentionGraph
from ..mentions import MentionTable
from ..pipeline.archive import Arrays, dump_archive, parse_archive
from ..pipeline.loading import Loading
from ..pipeline.stages import Marks
from ..pipeline.stored import Stored
from ..pipeline.training import Training
from ..progress import Progress
from ..provenance import files_digest, own_digest
from ..syntax import Syntax
from .detector import Detector, fit, load, restore

FOLDS = 3


class DetectorMarker:
    def __init__(self, detector: Detector, prune: float | None) -> None:
        self._detector, self._prune = detector, prune
        self._folds: dict[int, DetectorMarker] = {}  # by the id() of a training document

    @classmethod
    def restore(cls, loading: Loading) -> DetectorMarker:
        detector = restore(loading.stored.part("anaphoricity_detector", "anaphoricity"))
        return cls(detector, loading.settings.prune)

    @classmethod
    def for_training(cls, training: Training) -> DetectorMarker:
        """Each training document is scored by a detector like the given one that never saw it.

        The given one knows those documents too well, and the resolver would learn to obey it.
        """
        settings = training.settings
        if settings.scope != "document":
            raise PlugcorefError("an anaphoricity detector goes with the scope document")
        marker, documents = (
            cls(load(settings.anaphoricity), settings.prune),
            training.corpora.documents(),
        )
        if len(documents) < FOLDS:
            raise PlugcorefError(f"cross-validating the detector needs {FOLDS} training documents")
        for fold in range(FOLDS):
            training.progress.say(
                f"Cross-validating the anaphoricity detector: fold {fold + 1}/{FOLDS}"
            )
            others = [gold for at, gold in enumerate(documents) if at % FOLDS != fold]
            fold_marker = cls(_retrained(marker._detector, others), marker._prune)
            marker._folds |= {id(gold.document): fold_marker for gold in documents[fold::FOLDS]}
        return marker

    @property
    def config(self) -> dict[str, Any]:
        return self._detector.config

    def held_out(self, gold: Annotated) -> DetectorMarker:
        return self._folds[id(gold.document)]

    def mark(self, table: MentionTable) -> Marks:
        conventions = self._detector._conventions
        if table.syntax.conventions != conventions:  # it reads documents as it was trained to
            table = MentionTable(Syntax(table.document, conventions), table.mentions)
        probabilities = self._detector._probabilities(MentionGraph(table))
        if self._prune is not None:
            return Marks({}, np.concatenate([[False], probabilities < self._prune]))
        return Marks({"anaphoricity": np.minimum(9, probabilities // 0.1).astype(int).tolist()})

    def arrays(self) -> Arrays:
        return self._detector._classifier.arrays()


def _retrained(detector: Detector, documents: Sequence[Annotated]) -> Detector:
    """Cached, since every approach and seed that is trained on these documents needs the same."""
    digest = hashlib.sha256(json.dumps(detector.config, sort_keys=True).encode())
    named = [*detector.config.values(), *detector.config.get("vocabulary", ())]
    digest.update((own_digest() + files_digest(named)).encode())
    for document, annotation in documents:
        digest.update(repr((contents_of(document), annotation.entities)).encode())
    cache, key = Cache("folds"), Key(digest.hexdigest())
    if data := cache.get(key):
        return restore(Stored(*parse_archive(io.BytesIO(data))))
    retrained = fit(detector.config, documents, (), Progress())
    dump_archive(stream := io.BytesIO(), retrained._config, retrained._classifier.arrays())
    cache.put(key, stream.getvalue())
    return retrained
