"""The suites for what is trained and stored: a backend, and a finder with a `fit` of its own."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..api.loading import load
from ..api.model import Model
from ..api.training import train
from ..backends.learner import LearnerBackend
from ..corpus import Annotated
from ..evaluation import score
from ..plugins.assembly import find_plugin
from ..plugins.backends import RULES, find_backend, find_finder
from ..util.plugin_errors import mistake
from ..util.registry import canonical, installed
from ..util.settings import settings_in

_LEAST_FIT = 50  # CoNLL F1 on the training documents; linking nothing, or at random, is far lower


def check_backend(backend: object, corpus: Sequence[Annotated]) -> list[str]:
    plugin, found = find_plugin(backend, "backends"), find_backend(backend)
    if not found.reads_graphs or canonical(backend) == RULES:
        count = len(settings_in(found.Settings))
        return [f"its {count} settings can be flags; it trains no ranking, so no more is checked"]
    fit = getattr(plugin, "fit", plugin)
    checked = _check_trained(fit, corpus, {"backend": backend})
    if isinstance(found.plugin, LearnerBackend):
        _check_state_is_enough(plugin, backend, corpus)
        checked.append("its scores depend on its state, and on nothing that fit leaves behind")
    return checked


def _check_state_is_enough(plugin: Any, backend: object, corpus: Sequence[Annotated]) -> None:
    """What `fit` keeps in a global is not in the model file, and the next `fit` replaces it."""
    model, document = train("ranking", corpus[:1], backend=backend), corpus[0].document
    before = model.predict(document, k_best=1)
    train("ranking", corpus[::-1], backend=backend)
    if model.predict(document, k_best=1) != before:
        raise mistake(plugin.score, "reads something that fit keeps outside the state it returns")


def check_finder(finder: object, corpus: Sequence[Annotated]) -> list[str]:
    owner = find_finder(canonical(finder))
    again = {} if owner.name in installed("mentions") else {"mentions": finder}
    return _check_trained(owner.plugin.fit, corpus, again, mentions=finder)


def _check_trained(
    fit: object, corpus: Sequence[Annotated], again: Mapping[str, Any], **options: Any
) -> list[str]:
    """`again` are the options that `load` needs too."""

    def response(model: Model) -> list[Annotated]:
        return list(model.predict_all(gold.document for gold in corpus))

    model = train("ranking", corpus, **{**again, **options})
    first = response(model)
    if first != response(model):
        raise mistake(fit, "makes a model that predicts differently for the same documents")
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.npz"))
        restored = score(first, response(load(path, **again)), match="exact").conll
    fitted = score(corpus, first, singletons="drop").conll
    if fitted < _LEAST_FIT:
        cause = "Do higher scores go to the arcs that are consistent?"
        raise mistake(fit, f"reaches CoNLL F1 {fitted:.1f} on its own training data. {cause}")
    if restored < 95:  # a network is stored in half precision
        raise mistake(fit, "makes a model that predicts differently once it is saved and loaded")
    return [
        f"it fits {len(corpus)} documents (CoNLL F1 {fitted:.1f})",
        "its model predicts the same once it is saved and loaded",
    ]
