"""The model file: an npz archive with `config.json` beside the arrays. It holds no pickle."""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from ..errors import PlugcorefError
from ..files import StrPath, write_bytes

Arrays = dict[str, npt.NDArray[Any]]

FORMAT = "plugcoref-model"
FORMAT_VERSION = 1


def write_archive(path: StrPath, config: Mapping[str, Any], arrays: Arrays) -> None:
    """Members carry no time, so the same model is the same bytes."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, **config}
    with write_bytes(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("config.json"), json.dumps(header, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: StrPath) -> tuple[dict[str, Any], Arrays]:
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
            if config.pop("format") != FORMAT:
                raise ValueError
            if (version := config.pop("format_version")) > FORMAT_VERSION:
                cause = f"the model has format version {version}, and this plugcoref reads up to"
                raise PlugcorefError(f"{cause} {FORMAT_VERSION}; upgrade plugcoref", str(path))
            arrays = {}
            for name in archive.namelist():
                if name.endswith(".npy"):
                    with archive.open(name) as member:
                        arrays[name[:-4]] = np.lib.format.read_array(member, allow_pickle=False)
            return config, arrays
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise PlugcorefError(f"cannot read the model: {error.strerror}", str(path)) from None
    except (
        *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, MemoryError),
        *(KeyError, ValueError, TypeError, AttributeError),
    ):
        raise damaged(path) from None


def damaged(path: StrPath) -> PlugcorefError:
    return PlugcorefError("this is not a plugcoref model, or it is truncated or damaged", str(path))


def prefixed(part: str, arrays: Arrays) -> Arrays:
    return {f"{part}/{name}": array for name, array in arrays.items()}


def section(part: str, arrays: Arrays) -> Arrays:
    """Undo `prefixed`."""
    start = f"{part}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
