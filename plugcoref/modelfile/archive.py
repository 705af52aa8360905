"""The model file: an npz archive with `config.json` beside the arrays. It holds no pickle."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import index
from typing import IO, Any, TypeVar

import numpy as np

from ..state import Arrays, State
from ..util.errors import PlugcorefError, damaged, quote
from ..util.files import StrPath, write_bytes
from ..util.plugin_errors import mistake
from .config import AnaphoricityConfig, ModelConfig, as_json, typed
from .upgrade import FORMAT_VERSION, upgraded

_Config = TypeVar("_Config")

FORMAT = "plugcoref-model"
_KINDS = {
    "resolver": "a model that resolves",
    "anaphoricity": "an anaphoricity detector",
    "checkpoint": "the checkpoint of a training",
}


def write_archive(path: StrPath, state: State[Any]) -> None:
    if name := _not_finite(state.arrays):
        cause = f"the weights {name} are not all finite numbers; has the training diverged?"
        raise PlugcorefError(cause, str(path))
    with write_bytes(path) as stream:
        _dump(stream, state)


def archive_bytes(state: State[Any]) -> bytes:
    _dump(stream := io.BytesIO(), state)
    return stream.getvalue()


def _dump(stream: IO[bytes], state: State[Any]) -> None:
    """Members carry no time, so the same model is the same bytes."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "kind": state.config.kind}
    text = json.dumps(header | as_json(state.config), indent=1)
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("config.json"), text)
        for name, array in state.arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(source: StrPath | bytes, cls: type[_Config] | None = None) -> State[_Config]:
    """From a path or a file's contents, in the present format version.

    It must be of the kind of `cls`. With none, it may be a resolver or a detector.
    """
    if isinstance(source, bytes):
        return _parsed(io.BytesIO(source), cls)
    with about_file(source):
        try:
            with open(source, "rb") as stream:
                return _parsed(stream, cls)
        except OSError as error:
            raise PlugcorefError(f"cannot read the model: {error.strerror}") from None


def _parsed(stream: IO[bytes], cls: Any) -> State[Any]:
    try:
        with zipfile.ZipFile(stream) as archive:
            raw = json.loads(archive.read("config.json"), parse_constant=_constant)
            if raw.pop("format") != FORMAT:
                raise ValueError
            if (version := index(raw.pop("format_version"))) > FORMAT_VERSION:
                cause = f"the model has format version {version}, and this plugcoref reads up to"
                raise PlugcorefError(f"{cause} {FORMAT_VERSION}; upgrade plugcoref")
            arrays = {}
            for member in archive.infolist():
                data = io.BytesIO(archive.read(member))  # whole, so that its checksum comes first
                if member.comment:  # which has swallowed the list of the members after it
                    raise ValueError
                if member.filename.endswith(".npy"):
                    arrays[member.filename[:-4]] = np.lib.format.read_array(
                        data, allow_pickle=False
                    )
    except PlugcorefError:
        raise
    except Exception:  # zipfile and NumPy raise a dozen kinds, depending on the damage
        raise damaged() from None
    raw, arrays = upgraded(raw, arrays, version)
    if name := _not_finite(arrays):
        raise damaged(f"its weights {name} are not all finite numbers")
    if (kind := str(raw.pop("kind", None))) not in _KINDS:
        raise damaged("its configuration does not say what it is")
    cls = cls or (AnaphoricityConfig if kind == AnaphoricityConfig.kind else ModelConfig)
    if kind != cls.kind:
        raise PlugcorefError(f"this is {_KINDS[kind]}, and not {_KINDS[cls.kind]}")
    return State(typed(raw, cls), arrays)


def _constant(name: str) -> float:
    if name == "NaN":
        raise damaged("its configuration holds a NaN")
    return float(name)


def _not_finite(arrays: Arrays) -> str | None:
    """A learner's state may have infinities, such as the logarithm of 0."""
    for name, array in arrays.items():
        if array.dtype.kind != "f":
            continue
        if (np.isnan(array) if "backend/state/" in name else ~np.isfinite(array)).any():
            return name
    return None


def checked_arrays(function: object, given: object) -> Arrays:
    """What a plugin's function has returned to be stored."""
    if not isinstance(given, Mapping):
        raise mistake(function, f"must return a dict of arrays, not {quote(given)}")
    arrays = {}
    for name, value in given.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w./-]+", name)):
            raise mistake(function, f"returned an array called {name!r}; use letters and digits")
        arrays[name] = np.asarray(value, order="C")
        if arrays[name].dtype.hasobject:
            cause = f"returned a {type(value).__name__} as {name!r}; a model file holds only arrays"
            raise mistake(function, cause)
    return arrays


@contextmanager
def about_file(path: StrPath) -> Iterator[None]:
    """Name the model file in an error that names no other."""
    try:
        yield
    except PlugcorefError as error:
        if error.path:
            raise
        raise type(error)(error.cause, str(path)) from error
