"""The model file: an npz archive with `config.json` beside the arrays. It holds no pickle."""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from ..errors import PlugcorefError, damaged
from ..files import StrPath, write_bytes
from .migrations import migrated

Arrays = dict[str, npt.NDArray[Any]]

FORMAT = "plugcoref-model"
FORMAT_VERSION = 2


def write_archive(path: StrPath, config: Mapping[str, Any], arrays: Arrays) -> None:
    """Members carry no time, so the same model is the same bytes."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, **config}
    with write_bytes(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("config.json"), json.dumps(header, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: StrPath) -> tuple[dict[str, Any], Arrays]:
    """The configuration as the present format version would have it, and the arrays."""
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
            if not isinstance(config, dict) or config.pop("format") != FORMAT:
                raise ValueError
            if not isinstance(version := config.pop("format_version"), int):
                raise ValueError
            if version > FORMAT_VERSION:
                cause = f"the model has format version {version}, and this plugcoref reads up to"
                raise PlugcorefError(f"{cause} {FORMAT_VERSION}; upgrade plugcoref", str(path))
            arrays = {}
            for name in archive.namelist():
                if name.endswith(".npy"):
                    with archive.open(name) as member:
                        arrays[name[:-4]] = np.lib.format.read_array(member, allow_pickle=False)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise PlugcorefError(f"cannot read the model: {error.strerror}", str(path)) from None
    except (
        *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, MemoryError),
        *(KeyError, ValueError),
    ):
        raise PlugcorefError(damaged().cause, str(path)) from None
    return migrated(config, version), arrays


def prefixed(part: str, arrays: Arrays) -> Arrays:
    return {f"{part}/{name}": array for name, array in arrays.items()}


def section(part: str, arrays: Arrays) -> Arrays:
    """Undo `prefixed`."""
    start = f"{part}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
