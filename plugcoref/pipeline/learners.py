"""A backend from two functions: `fit(examples)`, which returns arrays, and `score(state, arcs)`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from ..blame import blame, mistake
from ..errors import PlugcorefError, quote
from ..features import GraphFeatures
from ..graph import Arcs
from ..graph.arcs import Flags, Floats, lent
from ..graph.copies import read_only
from ..graph.graph import gold_withheld
from ..plugins import ROLES
from ..search.approach import Approach, linking_labels
from ..search.entities import EntityScorer
from ..search.examples import Example
from ..search.space import received_scores
from ..settings import settings_in
from .archive import Arrays, prefixed, section
from .dev import Dev
from .graph_training import GraphTraining
from .loading import Loading
from .settings import GraphSettings
from .stages import Fitted, Found, GraphScorer, Resolver, Scorer
from .training import Training

# The other arguments of `train`, and the other flags of its command.
_RESERVED_NAMES = (*ROLES, *"backend documents dev checkpoint progress in out help h".split())
_RESERVED_NAMES += ("init", "without", "callback", "curve")
_ENTITY_EPOCHS, _ENTITY_RATE, _ENTITY_MARGIN = 3, 0.004, 0.25


@dataclass(frozen=True)
class TrainingExample:
    """One document's search space, as a learner's `fit` is given it. Each array is (arcs,).

    >>> def fit(examples):
    ...     return {"w": sum(e.arcs.matrix().T @ (2.0 * e.consistent - 1) for e in examples)}
    >>> def score(state, arcs):
    ...     return arcs.matrix() @ state["w"]
    """

    arcs: Arcs
    consistent: Flags
    """Whether gold agrees with the arc."""
    targets: Flags
    """The consistent arcs that the approach's `gold_arcs` lets training move toward."""
    costs: npt.NDArray[np.float32]
    """What the approach's `cost` charges for taking the arc."""


class LearnerScorer(Scorer, GraphScorer):
    def __init__(self, score: Callable[..., Any], state: Arrays, approach: Approach) -> None:
        self._score, self._links = score, linking_labels(approach)
        self._state = {name: read_only(array) for name, array in state.items()}

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> GraphScorer:
        return self

    def score(self, arcs: Arcs) -> Floats:
        if not len(arcs):  # which most learners' own predict would refuse
            return np.zeros((0, len(self._links)))
        with blame(self._score), gold_withheld():
            result = self._score(dict(self._state), lent(arcs))
            return received_scores(self._score, result, len(arcs), self._links)

    def arrays(self) -> Arrays:
        return prefixed("state", self._state)


class LearnerBackend:
    """A plugin that has `Settings`, a frozen dataclass, has `fit(examples, settings)`."""

    takes_jobs = True

    def __init__(self, plugin: Any) -> None:
        if not (
            callable(getattr(plugin, "fit", None)) and callable(getattr(plugin, "score", None))
        ):
            raise mistake(plugin, "needs fit(examples) and score(state, arcs)", "a backend")
        self._plugin, self._learner_settings = plugin, getattr(plugin, "Settings", None)
        self.Settings: type = GraphSettings
        if self._learner_settings is not None:
            with blame(plugin):
                self.Settings = _with_graph_settings(self._learner_settings)

    def fit(self, training: Training) -> Fitted:
        graphs, settings = GraphTraining(training), training.settings
        finding = graphs.fit_finder()
        examples = list(graphs.examples(graphs.found_groups(finding.for_training)))
        graphs.summarise()
        label = linking_labels(graphs.approach).index(True)
        given = [_for_plugin(example, label) for _, example in examples]
        with blame(fit := self._plugin.fit):
            state = _checked_state(
                fit, fit(given) if self._learner_settings is None else fit(given, settings)
            )
        scorer = LearnerScorer(self._plugin.score, state, graphs.approach)
        entities = graphs.entity_scorer()
        if entities:
            entities = _trained(entities, scorer, examples)
        resolver = graphs.resolver(finding.finder, scorer, entities)
        if dev := Dev(graphs, fixed=False):
            result = dev.evaluate(resolver)
            training.progress.say(result.line)
            resolver = dev.with_other_thresholds(result.resolver)
        # Apart from the rest, since a learner may call its settings whatever it likes.
        learner_settings = (
            {name: getattr(settings, name) for name in settings_in(self._learner_settings)}
            if self._learner_settings
            else {}
        )
        shared = GraphSettings(
            **{name: getattr(settings, name) for name in settings_in(GraphSettings)}
        )
        return graphs.fitted(
            resolver, shared, {**finding.config, "learner_settings": learner_settings}
        )

    def restore(self, loading: Loading) -> Resolver:
        state = section("state", loading.stored.arrays)
        scorer = LearnerScorer(self._plugin.score, state, loading.approach)
        return loading.resolver(loading.finder(), scorer)


def _with_graph_settings(settings: Any) -> type:
    parameters = getattr(settings, "__dataclass_params__", None)
    if not (inspect.isclass(settings) and parameters and parameters.frozen):
        raise PlugcorefError("Settings must be a frozen dataclass")
    if taken := settings_in(settings).keys() & {*settings_in(GraphSettings), *_RESERVED_NAMES}:
        raise PlugcorefError(
            f"the setting {min(taken)} needs another name, since plugcoref has one"
        )
    return dataclass(frozen=True, kw_only=True)(type("Settings", (GraphSettings, settings), {}))


def _for_plugin(example: Example, label: int) -> TrainingExample:
    arrays: list[Any] = [example.consistent, example.targets, example.costs]
    return TrainingExample(lent(example.arcs), *(array[:, label].copy() for array in arrays))


def _checked_state(fit: object, state: object) -> Arrays:
    if not isinstance(state, Mapping):
        raise mistake(fit, f"must return a dict of arrays, not {quote(state)}")
    arrays = {}
    for name, value in state.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w./-]+", name)):
            raise mistake(fit, f"returned an array called {name!r}; use letters and digits")
        arrays[name] = np.array(value, order="C")
        if arrays[name].dtype.hasobject:
            cause = f"returned a {type(value).__name__} as {name!r}; a model file holds only arrays"
            raise mistake(fit, cause)
    return arrays


def _trained(
    entities: EntityScorer, scorer: LearnerScorer, examples: Sequence[tuple[GraphFeatures, Example]]
) -> EntityScorer:
    """The weights of entity features, which add to the learner's finished scores."""
    scored = [
        (example, entities.encode(features), scorer.score(example.arcs).ravel())
        for features, example in examples
    ]
    for inputs in scored * _ENTITY_EPOCHS:
        entities.learn(*inputs, _ENTITY_MARGIN, _ENTITY_RATE)
    return entities.averaged()
