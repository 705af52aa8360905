"""What a worker process is given, and what it does with each document."""

from __future__ import annotations

import hashlib
import importlib
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

from ..api import Model
from ..api.loading import load_bytes, needs_no_file
from ..api.model import as_bytes, keeping_replies
from ..data import model_file
from ..errors import FatalError, PlugcorefError, PlugcorefWarning
from ..pipeline.replies import Replies
from ..pipeline.stages import Task
from ..provenance import (
    Code,
    code_mark,
    files_digest,
    first_difference,
    forget_edited,
    is_data,
    loaded_code,
)
from .records import Record, to_record


class Outcome(NamedTuple):
    result: Record | PlugcorefError
    warnings: list[str]
    code: Code  # that a worker has imported for this run


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs. It holds the model's bytes, so workers need no shared disk."""

    name: str  # which the same command has again
    model: bytes
    options: Mapping[str, Any]  # of `load`
    keywords: Mapping[str, Any]  # of `predict`
    replies: Replies | None = None  # where a worker on this machine keeps an endpoint's
    code: Code = field(default_factory=loaded_code)
    token: str = field(default_factory=lambda: uuid4().hex)  # of this one run


def recipe_of(
    model: Model, paths: Sequence[str], options: Mapping[str, Any], keywords: Mapping[str, Any]
) -> Recipe:
    config = model.config
    if needs_no_file(paths, options):
        data = as_bytes(model)
        # The model has recorded the others, or has warned that they do nothing.
        kept = (*config["plugins"], "parser")
        options = {name: value for name, value in options.items() if name in kept}
    elif len(paths) > 1:
        data = as_bytes(model)
    else:
        data = Path(model_file(paths[0] if paths else None)).read_bytes()
    named = [*options.values(), config.get("encoder"), config.get("parser")]
    members = config, *config.get("members", ())
    named += [member.get("network", {}).get("encoder") for member in members]
    run = sorted(options.items()), sorted(keywords.items()), files_digest(named)
    return Recipe(hashlib.sha256(data + repr(run).encode()).hexdigest(), data, options, keywords)


def attempt(model: Model, keywords: Mapping[str, Any], task: Task) -> Outcome:
    try:
        result = model.predict(task.document, mentions=task.mentions, **keywords)
        return Outcome(to_record(task.document, result), [], {})
    except PlugcorefError as error:
        return Outcome(error, [], {})


class _Worker:
    """A cluster's worker outlives a run, and must not bring that run's plugins to the next."""

    def __init__(self) -> None:
        self._lock, self._token = Lock(), ""
        self._first_modules: frozenset[str] = frozenset()
        self._mark: object = None  # of when the code was last checked
        self._code: Code = {}

    def work(self, recipe: Recipe, task: Task) -> Outcome:
        """One at a time: the work is Python's, and tokenizers are not thread-safe."""
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PlugcorefWarning)
            if recipe.token != self._token:
                self._load(recipe)
                caught.clear()  # the process that started the run has said the same
            outcome = attempt(self._model, recipe.keywords, task)
            if self._mark != code_mark():
                self._mark, self._code = code_mark(), self._checked_code(recipe)
            said = [str(w.message) for w in caught if w.category is PlugcorefWarning]
            return Outcome(outcome.result, said, self._code)

    def _load(self, recipe: Recipe) -> None:
        self._first_modules = self._first_modules or frozenset(sys.modules)
        forget_edited(self._first_modules)
        importlib.invalidate_caches()
        self._earlier = {name for name in loaded_code() if not is_data(name)}
        self._model = keeping_replies(load_bytes(recipe.model, recipe.options), recipe.replies)
        self._token, self._mark, self._code = recipe.token, None, {}

    def _checked_code(self, recipe: Recipe) -> Code:
        code = loaded_code()
        if name := first_difference(code, recipe.code):
            self._token = ""
            raise FatalError(f"a worker has another version of {name}; update and restart it")
        return {name: entry for name, entry in code.items() if name not in self._earlier}


_WORKER = _Worker()


def work(recipe: Recipe, task: Task) -> Outcome:
    return _WORKER.work(recipe, task)
