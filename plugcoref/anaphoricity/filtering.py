"""Gives a resolver's graphs a detector's scores, as a feature or as pruning."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..corpus import Annotated
from ..corpus.document import contents_of
from ..graph import MentionGraph
from ..mentions import MentionTable
from ..modelfile.archive import archive_bytes, read_archive
from ..modelfile.config import AnaphoricityConfig
from ..pipeline.instance import Marks
from ..state import State
from ..syntax import Syntax
from ..training.plan import TrainingPlan
from ..util.cache import Cache, Key
from ..util.errors import PlugcorefError
from ..util.progress import Progress
from ..util.provenance import files_digest, own_digest
from .detector import Detector, fit, load, restored

FOLDS = 3


class DetectorFilter:
    """A detector as a pipeline's `AnaphoricityFilter`. It gives a feature, or else prunes."""

    def __init__(self, detector: Detector, prune: float | None) -> None:
        self._detector, self._prune = detector, prune
        self._folds: dict[int, DetectorFilter] = {}  # by the id() of a training document

    @classmethod
    def for_training(cls, plan: TrainingPlan) -> DetectorFilter:
        """Each training document is scored by a detector like the given one that never saw it.

        The given one knows those documents too well, and the resolver would learn to obey it.
        """
        settings = plan.settings
        if settings.scope != "document":
            raise PlugcorefError("an anaphoricity detector goes with the scope document")
        whole, documents = (
            cls(load(settings.anaphoricity), settings.prune),
            list(chain.from_iterable(plan.corpora.in_memory().values())),
        )
        if len(documents) < FOLDS:
            raise PlugcorefError(f"cross-validating the detector needs {FOLDS} training documents")
        for fold in range(FOLDS):
            plan.progress.say(
                f"Cross-validating the anaphoricity detector: fold {fold + 1}/{FOLDS}"
            )
            others = [gold for at, gold in enumerate(documents) if at % FOLDS != fold]
            of_fold = cls(_retrained(whole._detector, others), whole._prune)
            whole._folds |= {id(gold.document): of_fold for gold in documents[fold::FOLDS]}
        return whole

    def state(self) -> State[AnaphoricityConfig]:
        return self._detector._state

    def held_out(self, gold: Annotated) -> DetectorFilter:
        return self._folds[id(gold.document)]

    def mark(self, table: MentionTable) -> Marks:
        conventions = self._detector._conventions
        if table.syntax.conventions != conventions:  # it reads documents as it was trained to
            table = MentionTable(Syntax(table.document, conventions), table.mentions)
        probabilities = self._detector._probabilities(MentionGraph(table))
        if self._prune is not None:
            return Marks({}, np.concatenate([[False], probabilities < self._prune]))
        return Marks({"anaphoricity": np.minimum(9, probabilities // 0.1).astype(int).tolist()})


def _retrained(detector: Detector, documents: Sequence[Annotated]) -> Detector:
    """Cached, since every approach and seed that is trained on these documents needs the same."""
    config = detector._config
    digest = hashlib.sha256(json.dumps(detector.config, sort_keys=True).encode())
    named = [config.encoder, config.vectors, *config.vocabulary]
    digest.update((own_digest() + files_digest(named)).encode())
    for document, annotation in documents:
        digest.update(repr((contents_of(document), annotation.entities)).encode())
    cache, key = Cache("folds"), Key(digest.hexdigest())
    if data := cache.get(key):
        return restored(read_archive(bytes(data), AnaphoricityConfig))
    retrained = fit(config, documents, (), Progress())
    cache.put(key, archive_bytes(retrained._state))
    return retrained
