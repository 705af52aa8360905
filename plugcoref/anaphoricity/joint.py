"""The neural ranker with an anaphoricity module for its dummy arcs, read as a detector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import numpy.typing as npt

from ..backends.neural.restoring import restore_resolver
from ..backends.neural.training import fit_resolver
from ..graph import MentionGraph
from ..graph.graph import table_of
from ..pipeline.archive import Arrays
from ..pipeline.loading import plan_loading
from ..pipeline.resolver import GraphResolver
from ..pipeline.stages import Request, Task
from ..pipeline.stored import Stored
from ..pipeline.training import plan_training, run_training
from ..progress import Progress
from .targets import Labelled


class Joint:
    def __init__(self, ranker: GraphResolver, request: Request, target: str) -> None:
        self._ranker, self._request, self._target = ranker, request, target

    def probabilities(self, graph: MentionGraph) -> npt.NDArray[np.float64]:
        task = Task(graph.document, list(table_of(graph).mentions))
        instance, scores = self._ranker.score([self._ranker.find(task, self._request)])
        arcs = instance.arcs
        tops = np.maximum.reduceat(scores[:, 0], arcs.offsets[:-1])
        shares = np.exp(scores[:, 0] - tops[arcs.anaphors - 1])
        shares /= np.bincount(arcs.anaphors, shares)[arcs.anaphors]
        alone = shares[arcs.antecedents == 0]
        if self._target == "coreferent":  # and no later mention picks it
            unpicked = np.ones(len(graph))
            np.multiply.at(unpicked, arcs.antecedents, 1 - shares)
            alone = alone * unpicked[1:]
        return 1 - alone  # type: ignore[no-any-return]

    def arrays(self) -> Arrays:
        return self._ranker.arrays()


def fit(
    config: dict[str, Any], train: Sequence[Labelled], dev: Sequence[Labelled], progress: Progress
) -> Joint:
    options = {name: config[name] for name in ("encoder", "mentions", "random_seed")}
    options |= {"n_iter": config["n_iter"] or 5, "cost_scaling": 0.0}
    documents, key = ([example.gold for example in part] for part in (train, dev))
    training = plan_training({"approach": "ranking"}, "neural", options, documents, key, progress)
    ranker, _, config["ranker"] = run_training(
        training, partial(fit_resolver, joint_anaphoricity=True)
    )
    return restore(Stored(config, ranker.arrays()))


def restore(stored: Stored) -> Joint:
    loading = plan_loading(Stored(stored.value("ranker", dict), stored.arrays), "neural", {}, {})
    ranker = replace(restore_resolver(loading), layers=())  # it runs with no syntax too
    return Joint(ranker, Request(settings=loading.settings), stored.value("target", str))
