"""Runs a backend's `fit`, and makes a whole model of what it returns."""

from __future__ import annotations

from dataclasses import replace
from types import NoneType
from typing import cast

from .._version import __version__
from ..corpus.given_inputs import Task
from ..evaluation import score
from ..lang.installed import installed_languages
from ..modelfile.archive import checked_arrays
from ..modelfile.config import (
    DataSummary,
    FeatureConfig,
    ModelConfig,
    Origin,
    PipelineConfig,
    SearchConfig,
    Section,
    TextConfig,
    as_json,
    attribute_config,
    typed,
)
from ..pipeline.parts import ModelParts, checked_result, components_of
from ..pipeline.pipeline import Pipeline
from ..pipeline.schemes import languages_of
from ..plugins.assembly import HOOKS
from ..plugins.backends import GOLD, Trainable
from ..protocols import Component, Resolver
from ..state import State
from ..syntax.conventions import AUTO
from ..util.errors import DamagedModel, warn
from ..util.plugin_errors import mistake, plugin_errors
from ..util.settings import recorded_settings
from .data import TrainingSet
from .plan import TrainingPlan, default_scheme, named_schemes


def fit_model(plan: TrainingPlan) -> ModelParts:
    data, backend, start = TrainingSet(plan), plan.backend, plan.start
    with plugin_errors(fit := backend.plugin.fit):
        trained = checked_result(fit, fit(data, plan.settings), backend.reads_graphs)
    if plan.jobs > 1 and not data.has_used_jobs:
        warn("jobs has no effect, since it is for single documents and the syntax's mentions")
    if start and data.log.kept == 0:
        warn(f"training made {start.name} worse on dev, so the new model keeps its weights")
    settings, language = trained.settings or plan.settings, plan.settings.language
    resolver, stored = cast("Resolver", trained.scorer), None
    components: dict[str, Component] = {"backend": trained.scorer}
    if plan.finder:
        pipeline = data.dev_scorer.tuned(data.pipeline(trained), says=not data.has_evaluated)
        finder = (
            None if trained.finder else _section(plan.finder, pipeline.finder, data.finder.settings)
        )
        stored = _pipeline_config(plan, pipeline, finder)
        resolver, components = pipeline, components_of(pipeline, stored)
        if settings.mentions != GOLD:  # and not the path of a model whose finder was taken
            settings = replace(settings, mentions=plan.finder.name)
        usual = max(data.maker.languages, key=data.maker.languages.__getitem__, default=AUTO)
        is_usual = usual in installed_languages() and not languages_of(named_schemes(plan))
        language = usual if language == AUTO and is_usual else language
    initial = (start.name, start.file.config.origin.data) if start else (None, None)
    source = DataSummary(plan.corpora.files, dict(data.counts), *initial)
    config = ModelConfig(
        backend=_section(backend, trained.scorer, settings),
        pipeline=stored,
        text=TextConfig(language),
        scheme=default_scheme(plan),
        schemes=named_schemes(plan),
        origin=Origin(__version__, source, list(plan.without), data.log.epochs, data.log.kept),
    )
    parts = ModelParts(config, components, resolver, settings)
    for name, key in () if plan.finder else plan.dev.items():
        scores = score(key, resolver.resolve((Task(g.document) for g in key), parts.options()))
        plan.progress.say(f"{name} CoNLL F1 {scores.conll:.2f} ({scores.protocol})")
    return parts


def _section(owner: Trainable, component: Component, settings: object) -> Section:
    with plugin_errors(component.state):
        state = component.state()
        if not (isinstance(state, State) and isinstance(state.config, owner.Config)):
            wanted = "None" if owner.Config is NoneType else owner.Config.__name__
            raise mistake(component.state, f"must return plugcoref.State({wanted}, arrays)")
        checked_arrays(component.state, state.arrays)
        try:
            typed(config := as_json(state.config), owner.Config)
        except (TypeError, DamagedModel) as error:
            cause = str(error).rpartition("its configuration is wrong: ")[2]
            raise mistake(component.state, f"has a config that cannot be stored: {cause}") from None
    return Section(owner.name, recorded_settings(settings), config)


def _pipeline_config(
    plan: TrainingPlan, pipeline: Pipeline, finder: Section | None
) -> PipelineConfig:
    approach, features = pipeline.approach, pipeline.features
    used = ["find_mentions", *plan.backend.hooks]
    used += ["pair_features", "arc_features"] if features.arc_features else []
    hooks = [hook for hook in HOOKS if hook in used and getattr(approach, hook)]
    knots = {name: list(each) for name, each in features.knots.items()}
    return PipelineConfig(
        attributes=attribute_config(pipeline.conventions),
        search=SearchConfig(dict(plan.assembly.names), hooks, list(approach.labels)),
        features=FeatureConfig(
            list(features.templates), list(features.arc_features), knots, features.as_text
        ),
        finder=finder,
        entities=pipeline.entities.state().config if pipeline.entities else None,
        anaphoricity=pipeline.anaphoricity.state().config if pipeline.anaphoricity else None,
        requires=list(pipeline.requires),
        decisions=pipeline.decisions,
    )
