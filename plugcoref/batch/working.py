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

from ..api.model import Model, as_bytes, from_bytes, is_default, parts_of, with_run_options
from ..api.opening import needs_no_file
from ..corpus import Annotated
from ..corpus.given_inputs import Task
from ..data import model_file
from ..util.errors import FatalError, PlugcorefError, PlugcorefWarning
from ..util.provenance import (
    Code,
    code_mark,
    files_digest,
    first_difference,
    forget_edited,
    is_data,
    loaded_code,
)
from ..util.replies import Replies
from .records import Record, to_record


class WorkResult(NamedTuple):
    """Of one document. A worker sends a `Record`."""

    result: Annotated | Record | PlugcorefError
    warnings: list[str]
    code: Code  # that a worker has imported for this run


@dataclass(frozen=True)
class WorkerSpec:
    """All that a worker needs. It holds the model's bytes, so workers need no shared disk."""

    name: str  # which the same command has again
    model: bytes
    options: Mapping[str, Any]  # of `load`
    keywords: Mapping[str, Any]  # of `predict`
    is_default: bool  # as in `LoadOptions`
    replies: Replies | None = None  # where a worker on this machine keeps an endpoint's
    code: Code = field(default_factory=dict)  # that the workers must have too
    token: str = field(default_factory=lambda: uuid4().hex)  # of this one run


def worker_spec(
    model: Model, paths: Sequence[str], options: Mapping[str, Any], keywords: Mapping[str, Any]
) -> WorkerSpec:
    config = parts_of(model).config
    if needs_no_file(paths, options):
        data = as_bytes(model)
        # The model has recorded the others, or has warned that they do nothing.
        kept = (*(config.pipeline.search.plugins if config.pipeline else ()), "parser")
        options = {name: value for name, value in options.items() if name in kept}
    elif len(paths) > 1:
        data = as_bytes(model)
    else:
        data = Path(model_file(paths[0] if paths else None)).read_bytes()
    sections = (each for member in (config, *config.members) for each in member.sections)
    named = [*options.values(), *(each.settings.get("encoder") for each in sections)]
    run = sorted(options.items()), sorted(keywords.items()), is_default(model), files_digest(named)
    return WorkerSpec(
        hashlib.sha256(data + repr(run).encode()).hexdigest(),
        data,
        options,
        keywords,
        is_default(model),
    )


def attempt(model: Model, keywords: Mapping[str, Any], task: Task) -> WorkResult:
    try:
        result = model.predict(task.document, mentions=task.mentions, **keywords)
        return WorkResult(result, [], {})
    except PlugcorefError as error:
        return WorkResult(error, [], {})


class _Worker:
    """A cluster's worker outlives a run, and must not bring that run's plugins to the next."""

    def __init__(self) -> None:
        self._lock, self._token = Lock(), ""
        self._first_modules: frozenset[str] = frozenset()
        self._mark: object = None  # of when the code was last checked
        self._code: Code = {}

    def work(self, spec: WorkerSpec, task: Task) -> WorkResult:
        """One at a time: the work is Python's, and tokenizers are not thread-safe."""
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PlugcorefWarning)
            if spec.token != self._token:
                self._load(spec)
                caught.clear()  # the process that started the run has said the same
            result = attempt(self._model, spec.keywords, task).result
            result = to_record(task.document, result) if isinstance(result, Annotated) else result
            if self._mark != code_mark():
                self._mark, self._code = code_mark(), self._checked_code(spec)
            said = [str(w.message) for w in caught if w.category is PlugcorefWarning]
            return WorkResult(result, said, self._code)

    def _load(self, spec: WorkerSpec) -> None:
        self._first_modules = self._first_modules or frozenset(sys.modules)
        forget_edited(self._first_modules)
        importlib.invalidate_caches()
        self._earlier = {name for name in loaded_code() if not is_data(name)}
        self._model = with_run_options(
            from_bytes(spec.model, spec.options, spec.is_default), replies=spec.replies
        )
        self._token, self._mark, self._code = spec.token, None, {}

    def _checked_code(self, spec: WorkerSpec) -> Code:
        code = loaded_code()
        if name := first_difference(code, spec.code):
            self._token = ""
            raise FatalError(f"a worker has another version of {name}; update and restart it")
        return {name: entry for name, entry in code.items() if name not in self._earlier}


_WORKER = _Worker()


def work(spec: WorkerSpec, task: Task) -> WorkResult:
    return _WORKER.work(spec, task)
