"""A backend from two functions: `fit(examples)`, which returns arrays, and `score(state, arcs)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, cast

from ..features import GraphFeatures
from ..graph import Arcs
from ..graph.arrays import read_only
from ..modelfile.archive import checked_arrays
from ..protocols import ArcScorer, DocumentMentions, GraphScorer, Trained, TrainingData
from ..search.approach import Approach
from ..state import Arrays, State, prefixed, section
from ..util.plugin_errors import mistake, plugin_errors


class FunctionScorer(ArcScorer):
    """Scores arcs with a plugin's function of them."""

    def __init__(self, score: Callable[[Arcs], Any], arrays: Arrays | None = None) -> None:
        self.score, self._arrays = score, arrays or {}

    def bind(self, features: GraphFeatures, mentions: Sequence[DocumentMentions]) -> GraphScorer:
        return cast("GraphScorer", self)

    def state(self) -> State[None]:
        return State(None, self._arrays)


class LearnerBackend:
    """A plugin that has `Settings` has `fit(examples, settings)`."""

    def __init__(self, plugin: Any) -> None:
        if not all(callable(getattr(plugin, name, None)) for name in ("fit", "score")):
            forms = "fit(examples) and score(state, arcs), or fit(data, settings) and load"
            raise mistake(plugin, f"needs {forms}", "a backend")
        self.plugin = plugin

    def fit(self, data: TrainingData, settings: object) -> Trained:
        examples, fit = list(data.examples()), self.plugin.fit
        with plugin_errors(fit):
            arrays = fit(examples, settings) if hasattr(self.plugin, "Settings") else fit(examples)
            state = State(None, prefixed("state", checked_arrays(fit, arrays)))
        return self.load(state, data.approach, settings)

    def load(self, state: State[None], approach: Approach, settings: object) -> Trained:
        arrays = {name: read_only(array) for name, array in section("state", state.arrays).items()}

        @wraps(self.plugin.score)
        def score(arcs: Arcs) -> Any:
            return self.plugin.score(dict(arrays), arcs)

        return Trained(FunctionScorer(score, prefixed("state", arrays)))
