"""For an approach that scores its own arcs, with `score_arcs`. Nothing is trained."""

from __future__ import annotations

from ..protocols import Trained, TrainingData
from ..search.approach import Approach
from ..state import State
from ..util.errors import PlugcorefError
from .learner import FunctionScorer


def fit(data: TrainingData, settings: object) -> Trained:
    trained = load(State(None), data.approach, settings)
    data.progress.say("The approach scores its own arcs, so there are no weights to learn.")
    return trained


def load(state: State[None], approach: Approach, settings: object) -> Trained:
    if not approach.score_arcs:
        raise PlugcorefError("the model has no weights, and the approach has no score_arcs")
    return Trained(FunctionScorer(approach.score_arcs))
