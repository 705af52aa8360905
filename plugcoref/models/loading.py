"""Opens a model file without running any code that the file names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import PlugcorefError
from ..files import StrPath
from ..perceptron.scorer import PerceptronScorer
from ..structures.approach import ROLES, Approach, assemble, canonical, is_installed
from .archive import damaged, read_archive
from .base import Model
from .graph_model import GraphModel


def load(
    path: StrPath,
    *,
    approach: object = None,
    extractor: object = None,
    perceptron: object = None,
    clusterer: object = None,
    features: object = None,
) -> Model:
    """Open a model. Plugins that it was trained with must be installed, or be passed again."""
    config, arrays = read_archive(path)
    given = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "clusterer": clusterer,
        "features": features,
    }
    try:
        plugin = _approach(config, given, str(path))
        if config["backend"] != "perceptron":
            raise PlugcorefError(f"unknown backend {config['backend']!r}; upgrade plugcoref")
        if not {"layers", "mentions", "singletons"} <= config.keys():
            raise damaged(path)
        return GraphModel(config, plugin, PerceptronScorer.restore(plugin, config, arrays))
    except (KeyError, ValueError, TypeError, IndexError, AttributeError):
        raise damaged(path) from None
    except PlugcorefError as error:
        raise PlugcorefError(error.cause, error.path or str(path), error.line) from None


def _approach(config: Mapping[str, Any], given: Mapping[str, Any], path: str) -> Approach:
    recorded = config["plugins"]
    specs = {role: spec for role, spec in given.items() if spec is not None}
    if "features" in specs and canonical(specs["features"]).endswith((".txt", ".list")):
        del specs["features"]  # templates are in the model
    for role in ROLES:
        if role in recorded and role not in specs and role != "cost_function":
            if not is_installed(role, recorded[role]):
                raise PlugcorefError(
                    f"the model was trained with -{role} {recorded[role]}, which is no installed "
                    f"plugin. A model never runs code by itself: pass -{role} again",
                    path,
                )
            specs[role] = recorded[role]
    approach = assemble(specs)
    if list(approach.labels) != config["labels"]:
        cause = (
            f"the model has the labels {config['labels']}, and the approach {list(approach.labels)}"
        )
        raise PlugcorefError(cause, path)
    return approach
