"""`load`: from a model file to a model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..data import BUNDLED_MODEL
from ..errors import PlugcorefError
from ..files import StrPath
from ..pipeline.archive import read_archive
from ..pipeline.loading import plan_loading
from ..pipeline.stages import request_for
from ..pipeline.stored import Stored, about_file
from ..plugins import assemble
from .model import Model
from .training import train


def load(
    path: StrPath | None = None,
    *,
    approach: object = None,
    extractor: object = None,
    perceptron: object = None,
    clusterer: object = None,
    features: object = None,
    mentions: object = None,
    backend: object = None,
    **options: Any,
) -> Model:
    """Open a model, by default the bundled English one.

    Plugins that it was trained with must be installed, or be passed again, since a model file
    never runs code by itself. `options` are flags of `plugcoref-predict`, and hold for this run.
    """
    path = BUNDLED_MODEL if path is None else path
    stored = Stored(*read_archive(path))
    plugins = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "clusterer": clusterer,
        "features": features,
        "mentions": mentions,
    }
    with about_file(path):
        kind = stored.value("backend", str)
        if kind == "anaphoricity":
            raise PlugcorefError("this is an anaphoricity detector, which resolves nothing")
        if kind == "checkpoint":
            raise PlugcorefError(
                "this is the checkpoint of a training; run that again to finish it"
            )
        loading = plan_loading(stored, backend, plugins, options)
        if "anaphoricity_detector" in stored.config:
            from ..anaphoricity.marking import DetectorMarker

            loading = replace(loading, marker=DetectorMarker.restore(loading))
        request_for(stored.config, loading.settings, None, None)  # which refuses a wrong scheme
        return Model(loading.backend.restore(loading), loading.settings, stored.config)


def needs_no_file(path: str | None, options: Mapping[str, Any]) -> bool:
    """Whether a command is given an approach and no model."""
    return not path and bool(options.get("approach"))


def open_model(path: str | None, options: Mapping[str, Any]) -> Model:
    """As `load`, but an approach that needs no training may come without a file."""
    options = {name: value for name, value in options.items() if value is not None}
    if not needs_no_file(path, options):
        return load(path, **options)
    roles = {role: options.get(role) for role in ("approach", "extractor", "perceptron")}
    if not assemble(roles).approach.score_arcs:
        raise PlugcorefError(f"{options['approach']} needs training: give its -model")
    return train(documents=(), **options)
