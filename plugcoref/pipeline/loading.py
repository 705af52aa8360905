"""From a model file to its components, without running any code that the file names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from .. import clusterers
from ..features import FeatureSet
from ..features.weights import unpack
from ..lang.installed import installed_languages
from ..modelfile.config import FeatureConfig, ModelFile, PipelineConfig, Section, conventions_of
from ..plugins import assemble
from ..plugins.assembly import HOOKS, plugins_in
from ..plugins.backends import (
    Trainable,
    backend_again,
    check_options,
    find_finder,
    installed_again,
    is_hook,
)
from ..plugins.template_lists import is_template_list, listed_again
from ..protocols import ArcScorer, Resolver
from ..search.approach import Approach
from ..search.entities import EntityScorer
from ..settings import warn_of_idle
from ..state import Arrays, section
from ..util.errors import PlugcorefError, damaged, warn
from ..util.plugin_errors import plugin_errors
from ..util.registry import ROLES, canonical, installed
from ..util.settings import make_settings, settings_in
from .instance import AnaphoricityFilter
from .parts import ModelParts, checked_result, components_of
from .pipeline import Pipeline

_SEARCHING_ROLES = ("approach", "extractor", "perceptron", "clusterer")


class LoadOptions(NamedTuple):
    """The arguments of `load`."""

    backend: object = None
    plugins: Mapping[str, Any] = MappingProxyType({})  # by role
    settings: Mapping[str, Any] = MappingProxyType({})
    is_default: bool = False  # whether nothing was asked for that belongs to one bundled model

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> LoadOptions:
        plugins = plugins_in(arguments)
        settings = {n: value for n, value in arguments.items() if n not in (*ROLES, "backend")}
        return cls(arguments.get("backend"), plugins, settings)


def load_parts(
    file: ModelFile, given: LoadOptions, anaphoricity: AnaphoricityFilter | None = None
) -> ModelParts:
    """Of one model. Its anaphoricity detector, if it has one, is loaded by a higher layer."""
    config, stored = file.config, file.config.pipeline
    backend, plugins = backend_again(config.backend.name, given.backend), dict(given.plugins)
    if backend.reads_graphs != bool(stored):
        raise damaged(f"it is not a model of the {backend.name} backend")
    finder = _finder(stored.finder, plugins) if stored and stored.finder else None
    if "mentions" in plugins and not is_hook(plugins["mentions"]):
        wanted = "gold, predicted or a plugin with find_mentions, once the model is trained"
        raise PlugcorefError(f"mentions is {plugins['mentions']!r}, and must be {wanted}")
    classes = [each.Settings for each in (backend, finder) if each]
    check_options(given.settings, classes, config.backend.name, at_load=True)
    options = {name: value for name, value in given.settings.items() if value is not None}
    settings = _settings(backend, config.backend, options)
    warn_of_idle(settings, options)
    for role in () if stored else plugins:
        warn(f"{role} has no effect, since the {config.backend.name} backend searches no graph")
    approach = (
        _approach(stored, plugins, file) if stored else assemble({"approach": "ranking"}).approach
    )
    state = backend.state(config.backend, section("backend", file.arrays))
    with plugin_errors(load := backend.plugin.load):
        trained = checked_result(load, load(state, approach, settings), backend.reads_graphs)
    if not stored:
        return ModelParts(
            config, {"backend": trained.scorer}, cast("Resolver", trained.scorer), settings
        )
    found = trained.finder
    if finder and stored.finder:
        state = finder.state(stored.finder, section("finder", file.arrays))
        with plugin_errors(finder.plugin.load):
            found = finder.plugin.load(state, _settings(finder, stored.finder, options))
    if found is None or bool(stored.anaphoricity) != bool(anaphoricity):
        raise damaged("it lacks a component")
    conventions = conventions_of(stored.attributes)
    if "language" in options:
        conventions = conventions.choosing(settings.language, installed_languages())
    pipeline = Pipeline(
        approach=approach,
        conventions=conventions,
        features=_features(stored.features, approach),
        finder=found,
        scorer=cast("ArcScorer", trained.scorer),
        entities=_entities(stored, approach, file.arrays),
        anaphoricity=anaphoricity,
        requires=stored.requires,
        decisions=stored.decisions,
    )
    return ModelParts(config, components_of(pipeline, stored), pipeline, settings)


def _settings(owner: Trainable, stored: Section, options: Mapping[str, Any]) -> Any:
    """As they were recorded, and then changed for this run."""
    described = settings_in(owner.Settings)
    recorded = {
        n: v for n, v in stored.settings.items() if n in described and described[n].recorded
    }
    try:
        make_settings(owner.Settings, recorded)
    except PlugcorefError as error:
        raise damaged(error.cause) from None
    return make_settings(owner.Settings, recorded | dict(options))


def _finder(stored: Section, plugins: dict[str, Any]) -> Trainable:
    """One that is not installed is taken out of the `plugins` that the user gives."""
    given = plugins.get("mentions")
    if stored.name not in installed("mentions") and given and not is_hook(given):
        return find_finder(canonical(plugins.pop("mentions")))
    return find_finder(installed_again("mentions", stored.name, "mentions"))


def _approach(stored: PipelineConfig, given: Mapping[str, Any], file: ModelFile) -> Approach:
    """The one that the model was trained with, but for the parts that the user replaces."""
    search, specs = stored.search, dict(given)
    if is_template_list(specs.get("features")):
        listed = listed_again(specs.pop("features"), stored, file.config.origin.without)
        specs |= {"features": listed} if listed and listed.has_functions else {}
    for role in (role for role in ROLES if role in search.plugins and role not in specs):
        if role != "cost_function":  # which prediction does not need
            specs[role] = installed_again(role, search.plugins[role], ROLES[role])
    assembly = assemble(specs, unused={*HOOKS, "entity_features"} - set(search.hooks))
    approach = assembly.approach
    if list(approach.labels) != search.labels:
        raise PlugcorefError(
            f"the model has the labels {search.labels}, the approach {list(approach.labels)}"
        )
    for hook in search.hooks:
        if hook != "loss" and not getattr(approach, hook, None):
            raise PlugcorefError(f"the model was trained with {hook}, which its plugins now lack")

    def is_replaced(role: str) -> bool:
        """A file that is passed again may have moved."""
        name = search.plugins.get(role)
        is_known = name is None or name in installed(ROLES[role])
        return role in given and is_known and assembly.names[role] != name

    closes = approach.cluster in (clusterers.transitive_closure, clusterers.distinct_names)
    if search.closure and closes and not any(map(is_replaced, _SEARCHING_ROLES)):
        return replace(approach, cluster=getattr(clusterers, search.closure))
    return approach


def _features(stored: FeatureConfig, approach: Approach) -> FeatureSet:
    names = stored.arc_features
    if not approach.arc_features and (lacking := set(names) - approach.pair_features.keys()):
        raise PlugcorefError(
            f"the model reads the pair feature {min(lacking)!r}, which its plugins lack"
        )
    for name in approach.pair_features.keys() - set(names) if stored.templates else ():
        warn(f"the pair feature {name!r} has no effect, since the model was trained without it")
    own = list(approach.mention_features)
    features = FeatureSet(stored.templates, own, names, stored.knots, stored.as_text)
    if not approach.score_arcs:
        features.parsed  # noqa: B018  (so that a feature which is gone is missed now)
    return features


def _entities(stored: PipelineConfig, approach: Approach, arrays: Arrays) -> EntityScorer | None:
    if not approach.build_entities:
        return None
    if stored.entities is None and approach.score_arcs:
        return EntityScorer(approach, [])
    if stored.entities is None:
        raise PlugcorefError("the model was not trained with build_entities")
    weights = unpack(stored.entities.hash_bits, section("entities", arrays))
    return EntityScorer(approach, stored.entities.templates, weights, stored.features.arc_features)
