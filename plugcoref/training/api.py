"""`train`: checks the options, and hands over to a backend."""

from __future__ import annotations

import math
import os
from typing import Any

from .. import __version__
from ..data import sample_path
from ..errors import PlugcorefError
from ..features import default_templates, expand, read_templates
from ..formats import Documents, read_documents
from ..mentions.attributes import ATTRIBUTES
from ..models import Model
from ..progress import Progress
from ..structures.approach import assemble, canonical, is_installed
from .job import Job
from .perceptron import train_perceptron


def train(
    approach: object = "ranking",
    documents: Documents | None = None,
    *,
    dev: Documents | None = None,
    backend: str = "perceptron",
    mentions: str = "syntax",
    n_iter: int | None = None,
    cost_scaling: float | None = None,
    random_seed: int = 23,
    features: object = None,
    extractor: object = None,
    perceptron: object = None,
    cost_function: object = None,
    clusterer: object = None,
    progress: bool = False,
) -> Model:
    """Train a model. The arguments are the flags of `plugcoref-train`.

    `approach` and the other plugins may also be objects, and `documents` and `dev` may be the
    `Annotated` values that `read` yields. With no documents, the bundled sample is used.
    """
    _check("backend", backend, backend == "perceptron", "perceptron")
    _check("mentions", mentions, mentions in ("syntax", "gold"), "syntax or gold")
    _check("n_iter", n_iter, n_iter is None or n_iter >= 1, "1 or more")
    _check("cost_scaling", cost_scaling, 0 <= (cost_scaling or 0) < math.inf, "0 or more")
    _check("random_seed", random_seed, 0 <= random_seed < 2**32, "from 0 to 2**32 - 1")
    template_file = None
    if isinstance(features, str | os.PathLike) and _is_template_file(os.fspath(features)):
        template_file, features = os.fspath(features), None
    plugins = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "cost_function": cost_function,
        "clusterer": clusterer,
        "features": features,
    }
    plugin = assemble(plugins)
    if template_file:
        templates = read_templates(template_file, {*ATTRIBUTES, *plugin.mention_features})
    else:
        templates = default_templates()
    templates += expand(plugin.templates)
    used = {word for template in templates for word in _words(template)}
    templates += expand(name for name in plugin.mention_features if name not in used)

    shown = Progress(progress)
    if documents is None:
        shown.say("Training on the bundled sample, which is too small for more than a trial.")
    config = {
        "plugcoref_version": __version__,
        "backend": backend,
        "plugins": {role: canonical(spec) for role, spec in plugins.items() if spec is not None},
        "labels": list(plugin.labels),
        "mentions": mentions,
        "n_iter": n_iter,
        "cost_scaling": cost_scaling,
        "random_seed": random_seed,
        "templates": templates,
    }
    job = Job(
        config=config,
        approach=plugin,
        documents=read_documents(sample_path("train") if documents is None else documents),
        dev=[] if dev is None else list(read_documents(dev)),
        progress=shown,
    )
    return train_perceptron(job)


def _check(name: str, value: Any, valid: bool, expected: str) -> None:
    if not valid:
        raise PlugcorefError(f"{name} is {value!r}, and must be {expected}")


def _is_template_file(spec: str) -> bool:
    if spec.endswith(".py") or ".py:" in spec or is_installed("features", spec):
        return False
    return os.path.exists(spec) or ":" not in spec


def _words(template: str) -> list[str]:
    return "".join(c if c.isalnum() or c == "_" else " " for c in template).split()
