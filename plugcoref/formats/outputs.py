"""The one check of the files that a command is going to write."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from ..util.errors import PlugcorefError
from ..util.files import StrPath, check_text_name, check_writable, write_text
from ..util.overwriting import Outputs, guard
from ..util.provenance import loaded_paths
from .reading import is_corpus_file, is_standoff_text


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input.

    A folder among `inputs` stands for its corpus files. Whatever else a command goes on to read,
    such as a plugin and its data, is checked as it is opened.
    """
    paths, seen = [path for path in outputs if path], set[str]()
    for path in paths:
        check_writable(path)
        if (real := os.path.realpath(path)) in seen:
            raise PlugcorefError("two outputs name the same file", str(path))
        seen.add(real)
    if not (replaced := Outputs(paths)):
        return
    for loaded in loaded_paths():
        replaced.check_input(loaded)
    for path in filter(None, inputs):
        for file in _corpus_files(Path(path), replaced) if os.path.isdir(path) else [path]:
            replaced.check_input(file)
    guard(replaced)


def _corpus_files(folder: Path, among: Outputs) -> Iterator[Path]:
    files = (file for file in folder.rglob("*") if file in among)
    return (file for file in files if is_standoff_text(file) or is_corpus_file(file))


def check_model_name(path: StrPath) -> None:
    if os.path.isfile(path) and is_corpus_file(Path(path)) and not zipfile.is_zipfile(path):
        raise PlugcorefError("this is a corpus file, and the model would replace it", str(path))


def open_output(
    path: StrPath, *, inputs: Iterable[StrPath] = ()
) -> AbstractContextManager[IO[str]]:
    """A UTF-8 file that appears whole when its block ends, and never replaces one of `inputs`."""
    check_text_name(path)
    check_outputs([path], inputs)
    return write_text(path)
