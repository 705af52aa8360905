"""Opens a model file without running any code that the file names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ..data import BUNDLED_MODEL
from ..errors import PlugcorefError
from ..extras import require
from ..features.weights import unpack
from ..files import StrPath
from ..options import RUN_OPTIONS, RunOptions, checked
from ..perceptron.scorer import PerceptronScorer
from ..structures.approach import ROLES, Approach, assemble, canonical, is_installed
from ..structures.entities import EntityScorer
from .archive import Arrays, damaged, read_archive, section
from .base import Model
from .graph_model import GraphModel, RuleScorer, Scorer


def load(
    path: StrPath | None = None,
    *,
    approach: object = None,
    extractor: object = None,
    perceptron: object = None,
    clusterer: object = None,
    features: object = None,
    **options: Unpack[RunOptions],
) -> Model:
    """Open a model, by default the bundled English one.

    Plugins that it was trained with must be installed, or be passed again. `options` are flags of
    `plugcoref-predict`, and hold for this run.
    """
    path = BUNDLED_MODEL if path is None else path
    config, arrays = read_archive(path)
    given = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "clusterer": clusterer,
        "features": features,
    }
    try:
        if config["backend"] == "anaphoricity":
            raise PlugcorefError("this is an anaphoricity detector, which resolves nothing")
        if not {"layers", "mentions", "singletons"} <= config.keys():
            raise damaged(path)
        local = checked(options, RUN_OPTIONS, config["backend"])
        model = restore_model(config, arrays, given, local)
    except (KeyError, ValueError, TypeError, IndexError, AttributeError):
        raise damaged(path) from None
    except PlugcorefError as error:
        raise PlugcorefError(error.cause, error.path or str(path), error.line) from None
    model._local = local
    return model


def restore_model(
    config: dict[str, Any], arrays: Arrays, given: Mapping[str, Any], local: Mapping[str, Any]
) -> Model:
    backend = config["backend"]
    if backend == "llm":
        from ..llm.model import LlmModel

        return LlmModel(config, arrays)
    if backend not in ("perceptron", "neural", "rules"):
        raise PlugcorefError(f"unknown backend {backend!r}; upgrade plugcoref")
    approach = _approach(config, given)
    finder = entities = marker = None
    scorer: Scorer
    if "network" in config:
        require("neural", "this model")
        from ..neural.pipeline import NeuralFinder, NeuralScorer

        finder = NeuralFinder.restore(config["network"], section("network", arrays), local)
    if backend == "neural":
        assert finder
        scorer = NeuralScorer(finder.network, approach, config["templates"])
    elif backend == "rules":
        if not approach.score_arcs:
            raise PlugcorefError("the model has no weights, and the approach has no score_arcs")
        scorer = RuleScorer(approach)
    else:
        scorer = PerceptronScorer.restore(approach, config, arrays)
    if approach.build_entities:
        if "entity_templates" not in config:
            raise PlugcorefError("the model was not trained with build_entities")
        weights = unpack(config["entity_hash_bits"], section("entities", arrays))
        entities = EntityScorer(approach, config["entity_templates"], weights)
    if "anaphoricity_detector" in config:
        from ..anaphoricity.marking import Marker

        marker = Marker.restore(config, section("anaphoricity", arrays))
    return GraphModel(config, approach, scorer, finder, entities, marker)


def _approach(config: Mapping[str, Any], given: Mapping[str, Any]) -> Approach:
    recorded = config["plugins"]
    specs = {role: spec for role, spec in given.items() if spec is not None}
    if "features" in specs and canonical(specs["features"]).endswith((".txt", ".list")):
        del specs["features"]  # templates are in the model
    for role in ROLES:
        if role in recorded and role not in specs and role != "cost_function":
            if not is_installed(role, recorded[role]):
                raise PlugcorefError(
                    f"the model was trained with -{role} {recorded[role]}, which is no installed "
                    f"plugin. A model never runs code by itself: pass -{role} again"
                )
            specs[role] = recorded[role]
    approach = assemble(specs)
    if (labels := list(approach.labels)) != config["labels"]:
        raise PlugcorefError(f"the model has the labels {config['labels']}, the approach {labels}")
    return approach
