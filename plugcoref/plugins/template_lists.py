"""Feature templates from a file or a list, which may also name feature functions as cort's do."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..cort.features import adapt_feature
from ..cort.imports import cort_modules
from ..cort.names import CORT_FEATURES, feature_name, function_feature_name
from ..features.templates import Names, expand
from ..modelfile.config import PipelineConfig
from ..util.errors import PlugcorefError, quote, warn
from ..util.files import read_lines
from ..util.registry import canonical, installed, names_code, resolve

_DOTTED = re.compile(r"(?!ana\.|ante\.)[^\W\d]\w*(\.\w+)+")


class TemplateList:
    """In `lines`, each function has become the name of one of the two kinds of feature."""

    def __init__(self, spec: Any) -> None:
        is_list = isinstance(spec, list | tuple)
        self.path = None if is_list or _is_function_path(spec) else os.fspath(spec)
        self.__name__ = self.path or "a list of features"
        self.mention_features: dict[str, Callable[..., Any]] = {}
        self.pair_features: dict[str, Callable[..., Any]] = {}
        items = read_lines(self.path) if self.path else spec if is_list else [spec]
        self.lines = [self._line(number, item) for number, item in enumerate(items, 1)]

    @property
    def has_functions(self) -> bool:
        return bool(self.mention_features or self.pair_features)

    def error(self, cause: str, number: int | None = None) -> PlugcorefError:
        if self.path:
            return PlugcorefError(cause, self.path, number)
        return PlugcorefError(f"in item {number} of features, {cause}" if number else cause)

    def _line(self, number: int, item: object) -> str:
        try:
            if callable(item):
                return self._add(_path_of(item), item)
            if not isinstance(item, str) or "\n" in item:
                raise PlugcorefError(f"{quote(item)} is neither one template nor a function")
            text = item.partition("#")[0].strip()
            if text.startswith(CORT_FEATURES) or not _is_importable(text, self.path):
                return item
            with cort_modules():
                return self._add(text, resolve(text, "features"))
        except PlugcorefError as error:
            raise error if error.path else self.error(error.cause, number) from None

    def _add(self, path: str, function: Any) -> str:
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            raise PlugcorefError(f"{path} is no function") from None
        count = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
        if count not in (1, 2):
            raise PlugcorefError(f"{path} must take a mention, or an anaphor and an antecedent")
        features = self.mention_features if count == 1 else self.pair_features
        features[name := function_feature_name(path)] = adapt_feature(function)
        return name


def is_template_list(spec: object) -> bool:
    """Whether `features` replaces the default templates, and is no plugin that adds to them."""
    if not isinstance(spec, str | os.PathLike):
        return isinstance(spec, list | tuple)
    return not (names_code(name := canonical(spec)) or name in installed("features"))


def _path_of(function: Any) -> str:
    if not (name := getattr(function, "__name__", "")).isidentifier():
        raise PlugcorefError("a feature function needs a name, so write it with def")
    return f"{name}.feature"  # with no module, which may be a notebook now and a file later


def _is_function_path(spec: object) -> bool:
    if not isinstance(spec, str) or os.path.exists(spec):
        return False
    return spec.startswith(CORT_FEATURES) or (not spec.endswith(".txt") and _is_importable(spec))


def _is_importable(text: str, beside: str | None = None) -> bool:
    """A dotted word whose module is nowhere is more likely a slip in a template."""
    if not _DOTTED.fullmatch(text):
        return False
    folders = [os.getcwd(), *([str(Path(beside).absolute().parent)] if beside else [])]
    sys.path.extend(folder for folder in dict.fromkeys(folders) if folder not in sys.path)
    return (package := text.partition(".")[0]) in sys.modules or find_spec(package) is not None


def listed_again(spec: Any, stored: PipelineConfig, without: Sequence[str]) -> TemplateList | None:
    """cort's users give the file of features again to predict. The model has its own templates."""
    try:
        listed = TemplateList(spec)
    except PlugcorefError:
        is_file = isinstance(spec, str | os.PathLike) and os.path.isfile(spec)
        if is_file or "features" in stored.search.plugins:
            raise
        listed = None
    names = Names(arc_features=stored.features.arc_features, rename=feature_name)
    if not (listed and (without or {*expand(listed.lines, names)} <= {*stored.features.templates})):
        name = listed.__name__ if listed else spec
        warn(f"{name} has no effect, since a model keeps the templates that it was trained with")
    return listed
