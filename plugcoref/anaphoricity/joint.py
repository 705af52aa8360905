"""The neural ranker whose dummy arcs `neural/anaphoricity.py` scores, read as a detector."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ..models.archive import Arrays
from ..models.base import Task
from ..models.graph_model import GraphModel
from ..models.loading import restore_model
from ..progress import Progress
from ..structures.graph import MentionGraph
from ..training.api import make_job, run_job
from .targets import Labelled


class Joint:
    def __init__(self, ranker: GraphModel, target: str) -> None:
        self._ranker, self._target = ranker, target

    def probabilities(self, graph: MentionGraph) -> npt.NDArray[np.float64]:
        found = self._ranker._finder.find(Task(graph.document, list(graph._mentions)), None)
        arcs, scores = self._ranker._scored([found])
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
        return self._ranker._arrays()


def fit(
    config: dict[str, Any], train: Sequence[Labelled], dev: Sequence[Labelled], progress: Progress
) -> Joint:
    options = {name: config[name] for name in ("encoder", "mentions", "random_seed")}
    options |= {"n_iter": config["n_iter"] or 5, "cost_scaling": 0.0}
    documents, key = ([example.gold for example in part] for part in (train, dev))
    job = make_job({"approach": "ranking"}, documents, key, "neural", options, progress.shown)
    job.config["joint_anaphoricity"] = True
    ranker = run_job(job)
    config["ranker"] = ranker.config
    return restore(config, ranker._arrays())


def restore(config: Mapping[str, Any], arrays: Arrays) -> Joint:
    ranker = restore_model(config["ranker"], arrays, {}, {})
    if not isinstance(ranker, GraphModel):
        raise ValueError("ranker")
    return Joint(ranker, config["target"])
