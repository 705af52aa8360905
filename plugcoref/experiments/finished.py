"""Finished runs, kept in the cache so that an experiment can grow without repeating them."""

from __future__ import annotations

import json
import os
import zlib
from typing import Any

from ..data import model_file
from ..plugins.assembly import name_of
from ..plugins.template_lists import TemplateList, is_template_list
from ..util.cache import Cache, Key
from ..util.provenance import code_for, files_digest, first_change
from ..util.registry import ROLES, installed
from .running import Job, RunResult
from .splits import Data

_CACHE = Cache("experiments")
_KINDS = ROLES | {"backend": "backends"}
_DEFAULTS = {"approach": "ranking", "backend": "perceptron"}


class RunCache:
    """The place of one run.

    It has none if an argument is an object, which may hold any state, or an endpoint, which may
    come to run another model.
    """

    def __init__(self, job: Job, data: Data) -> None:
        self._arguments, self._key = job.arguments, None
        if all(map(_is_plain, job.arguments.values())) and "endpoint" not in job.arguments:
            files = [*job.arguments.values()]
            files += [model_file(job.arguments["init"])] if "init" in job.arguments else []
            usual = {} if "init" in job.arguments else _DEFAULTS
            self._key = Key({**usual, **job.arguments}, files_digest(files), data.digest(job.fold))

    def take(self) -> RunResult | None:
        if not (data := self._key and _CACHE.get(self._key)):
            return None
        outcome = RunResult(*json.loads(zlib.decompress(data)))
        return None if first_change(outcome.code) else outcome

    def put(self, outcome: RunResult) -> None:
        if self._key:
            kept = outcome._replace(code=code_for(outcome.code, self._named()))
            _CACHE.put(self._key, zlib.compress(json.dumps(kept).encode()))

    def _named(self) -> list[str]:
        """The plugins that are the user's own."""
        named = []
        for role, kind in _KINDS.items():
            spec = self._arguments.get(role)
            if role == "features" and is_template_list(spec):
                named += ["features"] * TemplateList(spec).has_functions
            elif spec is not None and name_of(spec) not in (*installed(kind), "gold"):
                named.append(name_of(spec))
        return named


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, str):
        return not value.startswith("__main__")
    return isinstance(value, int | float | os.PathLike)
