"""`train`: checks the options, and hands over to a backend."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

from .._version import __version__
from ..corpus import Annotated
from ..data import sample_path
from ..errors import PlugcorefError
from ..extras import require
from ..features import default_templates, expand, read_templates
from ..features.entity_program import expand_entity_templates
from ..files import StrPath
from ..formats import Documents, read_documents
from ..mentions import ATTRIBUTES
from ..models import Model
from ..models.graph_model import GraphModel, RuleScorer
from ..models.graphs import Finder, RememberingFinder, SyntaxFinder
from ..options import BACKENDS, LOCAL_OPTIONS, OPTIONS, TrainOptions, checked
from ..progress import Progress
from ..structures.approach import Approach, assemble, canonical, is_installed
from ..structures.entities import ENTITY_HASH_BITS
from .job import Job
from .perceptron import train_perceptron

Corpora = Documents | Mapping[str, Documents]


def train(
    approach: object = "ranking",
    documents: Corpora | None = None,
    *,
    dev: Corpora | None = None,
    backend: str = "perceptron",
    features: object = None,
    extractor: object = None,
    perceptron: object = None,
    cost_function: object = None,
    clusterer: object = None,
    checkpoint: StrPath | None = None,
    progress: bool = False,
    **options: Unpack[TrainOptions],
) -> Model:
    """Train a model. The arguments and `options` are the flags of `plugcoref-train`.

    `approach` and the other plugins may also be objects. `documents` and `dev` are paths or the
    `Annotated` values that `read` yields, or a dict of those by the name of their corpus. With no
    documents, the bundled sample is used. The neural backend keeps its state in the file
    `checkpoint` after each epoch, and resumes from it.
    """
    plugins = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "cost_function": cost_function,
        "clusterer": clusterer,
        "features": features,
    }
    job = make_job(plugins, documents, dev, backend, options, progress)
    job.checkpoint = checkpoint
    return run_job(job)


def train_many(
    approaches: Sequence[object],
    seeds: Sequence[int],
    documents: Documents | None = None,
    *,
    dev: Documents | None = None,
    backend: str = "perceptron",
    progress: bool = False,
    **options: Unpack[TrainOptions],
) -> Iterator[tuple[object, int, Model]]:
    """As `train`, for each approach with each seed. The documents are read and analysed once."""
    for approach in approaches:
        assemble({"approach": approach})  # a mistake in the last should not wait for the others
    corpus = list(read_documents(sample_path("train") if documents is None else documents))
    key = None if dev is None else list(read_documents(dev))
    finder = RememberingFinder()
    for approach in approaches:
        for seed in seeds:
            settings = {**options, "random_seed": seed}
            job = make_job({"approach": approach}, corpus, key, backend, settings, progress)
            yield approach, seed, run_job(job, finder)


def make_job(
    plugins: dict[str, Any],
    documents: Corpora | None,
    dev: Corpora | None,
    backend: str,
    options: Mapping[str, Any],
    progress: bool,
) -> Job:
    if backend not in BACKENDS:
        raise PlugcorefError(f"backend is {backend!r}, and must be {' or '.join(BACKENDS)}")
    settings = checked(options, tuple(OPTIONS), backend)
    if "singletons" in settings:
        settings["singletons"] = settings["singletons"] == "keep"
    local = {name: settings.pop(name) for name in LOCAL_OPTIONS if name in settings}
    config: dict[str, Any] = {"plugcoref_version": __version__, "backend": backend}
    config |= {"random_seed": 23, "scope": "document"} | settings
    if config["scope"] == "document" and config.get("subtopics", "none") != "none":
        raise PlugcorefError("subtopics go with the scope topic or corpus")
    job = Job(
        config=config,
        approach=_approach(plugins, config),
        corpora=_corpora(sample_path("train") if documents is None else documents),
        dev={name: list(corpus) for name, corpus in _corpora({} if dev is None else dev).items()},
        progress=Progress(progress),
        local=local,
    )
    if documents is None and not job.approach.score_arcs:
        job.progress.say(
            "Training on the bundled sample, which is too small for more than a trial."
        )
    return job


def run_job(job: Job, syntax_finder: Finder | None = None) -> Model:
    model = _train(job, syntax_finder or SyntaxFinder())
    model._local = dict(job.local)
    return model


def _train(job: Job, training_finder: Finder) -> Model:
    config = job.config
    if config["backend"] == "llm":
        from ..llm.training import train_llm

        return train_llm(job)
    neural = config["backend"] == "neural" and not job.approach.score_arcs
    source = job.default("mentions", "learned" if neural else "syntax")
    if source not in ("syntax", "gold", "learned") and (neural or not os.path.exists(source)):
        others = "" if neural else ", or a model file with learned mentions"
        raise PlugcorefError(f"mentions is {source!r}, and must be syntax, gold or learned{others}")
    if "prune" in config and not ("anaphoricity" in config and config["prune"] <= 1):
        raise PlugcorefError("prune is a probability, and goes with an anaphoricity detector")
    if "anaphoricity" in config:
        from ..anaphoricity.marking import Marker

        job.marker = Marker.for_training(job)
    finder: Finder = SyntaxFinder()
    if neural or source not in ("syntax", "gold"):
        require("neural", "the neural backend" if neural else "a learned mention detector")
        from .neural import learned_finder, train_neural

        if neural:
            return train_neural(job)
        finder, training_finder = learned_finder(job)
    elif "encoder" in config:
        raise PlugcorefError("encoder goes with -backend neural or -mentions learned")
    if not job.approach.score_arcs:
        return train_perceptron(job, finder, training_finder)
    job.progress.say("The approach scores its own arcs, so there are no weights to learn.")
    job.default("singletons", config["scope"] != "document")
    config |= {"backend": "rules", "layers": []}
    return GraphModel(config, job.approach, RuleScorer(job.approach), finder, marker=job.marker)


def _corpora(given: Corpora) -> dict[str, Iterator[Annotated]]:
    named = given if isinstance(given, Mapping) else {"default": given}
    return {name: read_documents(documents) for name, documents in named.items()}


def _approach(plugins: dict[str, Any], config: dict[str, Any]) -> Approach:
    """Assemble the approach, and record it and its feature templates in `config`."""
    template_file, features = None, plugins.get("features")
    if isinstance(features, str | os.PathLike) and _is_template_file(os.fspath(features)):
        template_file = plugins.pop("features")
    approach = assemble(plugins)
    if config["backend"] == "llm":
        return approach
    if template_file:
        templates = read_templates(template_file, {*ATTRIBUTES, *approach.mention_features})
    elif config["backend"] == "neural":
        templates = default_templates("neural")
    else:
        templates = default_templates()
    if config["scope"] != "document" and not template_file:
        templates += default_templates("cross_document")
    if "anaphoricity" in config and "prune" not in config:
        templates += default_templates("anaphoricity")
    if approach.labels:  # pairs have no dummy arc, so its features go on the links
        templates += [t.removeprefix("new ") for t in templates if t.startswith("new ")]
    templates += expand(approach.templates)
    entity_templates = expand_entity_templates(approach.entity_templates)
    used = set(re.findall(r"\w+", " ".join([*templates, *entity_templates])))
    templates += expand(name for name in approach.mention_features if name not in used)
    config["plugins"] = {role: canonical(s) for role, s in plugins.items() if s is not None}
    config |= {"labels": list(approach.labels), "templates": templates}
    if approach.build_entities:
        config |= {"entity_templates": entity_templates, "entity_hash_bits": ENTITY_HASH_BITS}
    return approach


def _is_template_file(spec: str) -> bool:
    if spec.endswith(".py") or ".py:" in spec or is_installed("features", spec):
        return False
    return os.path.exists(spec) or ":" not in spec
