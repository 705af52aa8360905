"""`load`: from a model file to a model."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from ..data import model_file
from ..errors import PlugcorefError
from ..files import StrPath
from ..pipeline.archive import parse_archive, read_archive
from ..pipeline.ensemble import check_alike, ensemble_of, joined, members_of
from ..pipeline.loading import plan_loading
from ..pipeline.stages import Resolver, request_for
from ..pipeline.stored import Stored, about_file
from ..plugins import ROLES, assemble
from ..text.preparing import TEXT_RULES
from .model import Model
from .pickling import Opening
from .training import train


def load(
    path: StrPath | Sequence[StrPath] | None = None,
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
    """Open a model file, or the bundled `english` (the default) or `english-fast`.

    Plugins that it was trained with must be installed, or be passed again, since a model file
    never runs code by itself. `options` are flags of `plugcoref-predict`, and hold for this run.
    A list of files gives their ensemble.
    """
    is_one = path is None or isinstance(path, str | bytes | os.PathLike)
    paths = list(map(model_file, cast("Sequence[StrPath]", [path] if is_one else path)))
    if not paths:
        raise PlugcorefError("the list of models is empty")
    models = [Stored(*read_archive(each)) for each in paths]
    for each, model in zip(paths[1:], models[1:], strict=True):
        with about_file(each):
            check_alike(models[0], model)
    plugins = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "clusterer": clusterer,
        "features": features,
        "mentions": mentions,
    }
    with about_file(" and ".join(map(str, paths))):
        return restored(joined(models), Opening(backend, plugins, options))


def load_bytes(data: bytes, options: Mapping[str, Any]) -> Model:
    """As `load`, from a file's contents and its other arguments."""
    others = dict(options)
    plugins = {role: others.pop(role, None) for role in ROLES if role != "cost_function"}
    opening = Opening(others.pop("backend", None), plugins, others)
    return restored(Stored(*parse_archive(io.BytesIO(data))), opening)


def restored(stored: Stored, opening: Opening) -> Model:
    first, *others = members = members_of(stored)
    for other in others:
        check_alike(first, other)
    resolvers, settings = zip(*(_resolver(member, opening) for member in members), strict=True)
    resolver = ensemble_of(resolvers) if others else resolvers[0]
    return Model(resolver, settings[0], stored.config, opening)


def _resolver(stored: Stored, opening: Opening) -> tuple[Resolver, Any]:
    """With its settings."""
    kind = stored.value("backend", str)
    if kind == "anaphoricity":
        raise PlugcorefError("this is an anaphoricity detector, which resolves nothing")
    if kind == "checkpoint":
        raise PlugcorefError("this is the checkpoint of a training; run that again to finish it")
    if not 1 <= stored.value("text_rules", int, 1) <= TEXT_RULES:
        raise PlugcorefError("the model reads text by newer rules; upgrade plugcoref")
    loading = plan_loading(stored, *opening)
    if "anaphoricity_detector" in stored.config:
        from ..anaphoricity.marking import DetectorMarker

        loading = replace(loading, marker=DetectorMarker.restore(loading))
    request_for(stored.config, loading.settings, None, None)  # which refuses a wrong scheme
    return loading.backend.restore(loading), loading.settings


def needs_no_file(paths: Sequence[str], options: Mapping[str, Any]) -> bool:
    """Whether a command is given an approach and no model."""
    return not paths and bool(options.get("approach"))


def open_model(paths: Sequence[str], options: Mapping[str, Any]) -> Model:
    """As `load`, but an approach that needs no training may come without a file."""
    options = {name: value for name, value in options.items() if value is not None}
    if not needs_no_file(paths, options):
        return load(paths or None, **options)
    roles = {role: options.get(role) for role in ("approach", "extractor", "perceptron")}
    if not assemble(roles).approach.score_arcs:
        raise PlugcorefError(f"{options['approach']} needs training: give its -model")
    return train(documents=(), **options)
