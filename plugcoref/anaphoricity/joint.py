"""The neural ranker with an anaphoricity module for its dummy arcs, read as a detector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import numpy.typing as npt

from ..backends.neural import NeuralBackend
from ..corpus.given_inputs import Task
from ..graph import MentionGraph
from ..graph.access import table_of
from ..modelfile.config import AnaphoricityConfig
from ..pipeline.loading import LoadOptions, load_parts
from ..pipeline.pipeline import Pipeline
from ..protocols import PredictOptions
from ..state import State
from ..training.fitting import fit_model
from ..training.plan import plan_training
from ..util.errors import damaged
from ..util.progress import Progress
from .targets import Labelled


class Joint:
    """A mention is anaphoric as far as the ranker does not give it to the dummy."""

    def __init__(self, ranker: Pipeline, options: PredictOptions, target: str) -> None:
        self._ranker, self._options, self._target = ranker, options, target

    def probabilities(self, graph: MentionGraph) -> npt.NDArray[np.float64]:
        task = Task(graph.document, list(table_of(graph).mentions))
        instance, scores = self._ranker.score([self._ranker.find(task, self._options)])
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


def fit(
    config: AnaphoricityConfig,
    train: Sequence[Labelled],
    dev: Sequence[Labelled],
    progress: Progress,
) -> State[AnaphoricityConfig]:
    settings: dict[str, Any] = {"encoder": config.encoder, "random_seed": config.random_seed}
    settings |= {"mentions": config.mentions, "n_iter": config.n_iter or 5, "cost_scaling": 0.0}
    documents, key = ([example.gold for example in part] for part in (train, dev))
    plan = plan_training(LoadOptions("neural", {}, settings), documents, key, progress)
    backend = replace(plan.backend, plugin=NeuralBackend(joint_anaphoricity=True))
    ranker = fit_model(replace(plan, backend=backend)).file()
    return State(replace(config, ranker=ranker.config), ranker.arrays)


def load(state: State[AnaphoricityConfig]) -> Joint:
    if state.config.ranker is None:
        raise damaged("it has no ranker")
    parts = load_parts(State(state.config.ranker, state.arrays), LoadOptions())
    assert parts.pipeline
    ranker = replace(parts.pipeline, requires=())  # it runs with no syntax too
    return Joint(ranker, PredictOptions(settings=parts.settings), state.config.target)
