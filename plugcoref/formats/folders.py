"""Writing a format that has a file for each document."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..corpus import Annotated
from ..corpus.spans import check_mentions
from ..util.errors import PlugcorefError
from ..util.files import StrPath, write_text
from ..util.plugin_errors import mistake, plugin_errors


def check_folder(path: StrPath) -> None:
    """It must be new or empty, since any file in it may hold somebody's corrections."""
    if os.path.lexists(path) and not (os.path.isdir(path) and not os.listdir(path)):
        raise PlugcorefError(
            "it exists already, and may hold corrections; name a new folder", str(path)
        )
    if not Path(path).absolute().parent.is_dir():
        raise PlugcorefError(f"cannot write it: there is no folder {Path(path).parent}", str(path))


def write_folder(path: StrPath, format: Any, documents: Iterable[Annotated]) -> Counter[str]:
    """Nothing appears before all is written. Returns what the format could not hold."""
    check_folder(path)
    losses, documents = Counter[str](), list(documents)
    for annotated in documents:
        check_mentions(annotated)
    with plugin_errors(format.write_files):
        files = dict(format.write_files(documents, losses))
    with tempfile.TemporaryDirectory(prefix=".", dir=Path(path).absolute().parent) as scratch:
        (draft := Path(scratch, "folder")).mkdir()
        for name, text in files.items():
            if Path(name).name != name or not isinstance(text, str):
                raise mistake(format.write_files, "must yield the names of files and their texts")
            with write_text(draft / name) as stream:
                stream.write(text)
        check_folder(path)
        if not os.path.isdir(path):
            draft.rename(path)
        for name in files if draft.exists() else ():  # into a mount, or someone's working folder
            shutil.move(draft / name, Path(path, name))
    return losses
