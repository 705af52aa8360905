"""The one cache. It is its owner's alone, and holds nobody's text in a form that can be read.

What was made from documents is encrypted with a digest of those documents, which is stored
nowhere. So it opens only for someone who brings the same documents again, as a later run does.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import PlugcorefError, warn
from .files import write_bytes

KINDS = {
    "runs": "the finished documents of predictions that were stopped",
    "replies": "an endpoint's replies to those predictions",
    "vectors": "an encoder's vectors of training and dev documents",
    "labels": "a teacher's labels of training texts",
    "folds": "cross-validated anaphoricity detectors",
    "experiments": "the finished runs of comparisons",
    "encoders": "encoders in 8 bits, ready to run",
    "splitters": "the rules by which each language's text is split",
    "corpora": "public corpora, as they were downloaded",
}

_OURS = re.compile(r"\.?[0-9a-f]{40}")  # PLUGCOREF_CACHE may name a folder that has other files
_NONCE, _TAG = 12, 16  # bytes


class Key:
    """From all that an entry depends on, as JSON values."""

    def __init__(self, *parts: object) -> None:
        spelt = json.dumps(parts, sort_keys=True, default=os.fspath)
        self._secret = hashlib.sha256(spelt.encode()).digest()
        self.name = hashlib.sha256(self._secret).hexdigest()

    def encrypt(self, data: bytes | bytearray | memoryview) -> bytes:
        encryptor = self._cipher(nonce := os.urandom(_NONCE)).encryptor()
        return b"".join([nonce, encryptor.update(data), encryptor.finalize(), encryptor.tag])

    def decrypt(self, data: bytes) -> bytearray | None:
        """None if the data are damaged."""
        from cryptography.exceptions import InvalidTag

        plain = bytearray(len(data))
        try:
            decryptor = self._cipher(data[:_NONCE], data[-_TAG:]).decryptor()
            del plain[decryptor.update_into(memoryview(data)[_NONCE:-_TAG], plain) :]
            decryptor.finalize()
        except (InvalidTag, ValueError):
            return None
        return plain

    def _cipher(self, nonce: bytes, tag: bytes | None = None) -> Any:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        return Cipher(algorithms.AES(self._secret), modes.GCM(nonce, tag))


@dataclass(frozen=True)
class Cache:
    """The entries of one of `KINDS`. With a `run`, only those that belong to that run."""

    kind: str
    run: str = ""

    @property
    def folder(self) -> Path:
        return cache_folder() / self.kind / self.run

    def get(self, key: Key) -> bytearray | None:
        try:
            return key.decrypt((self.folder / key.name).read_bytes())
        except OSError:
            return None

    def put(self, key: Key, data: bytes | bytearray | memoryview) -> None:
        """A failure is only a warning, since the work can go on without its cache."""
        try:
            with write_bytes(self.private_folder() / key.name, private=True) as stream:
                stream.write(key.encrypt(data))
        except (OSError, PlugcorefError) as error:
            self.warn_unwritable(
                error.cause if isinstance(error, PlugcorefError) else error.strerror
            )

    def warn_unwritable(self, cause: str | None) -> None:
        warn(f"nothing is cached in {self.folder} ({cause}); PLUGCOREF_CACHE names another folder")

    def private_folder(self) -> Path:
        """`folder`, once it exists and nobody else may enter it."""
        root = cache_folder()
        root.mkdir(0o700, parents=True, exist_ok=True)
        if KINDS.keys() >= set(os.listdir(root)):
            with suppress(PermissionError):  # a volume that somebody else has mounted for us
                root.chmod(0o700)
        for folder in (root / self.kind, self.folder):
            folder.mkdir(0o700, exist_ok=True)
            folder.chmod(0o700)
        return self.folder

    def files(self) -> Iterator[Path]:
        return (path for path in self._paths() if path.is_file())

    def clear(self) -> None:
        for path in self.files():
            path.unlink(missing_ok=True)
        for folder in (*self._paths(), self.folder):
            with suppress(OSError):  # if it holds what is not ours
                folder.rmdir()

    def _paths(self) -> list[Path]:
        own = [path for path in self.folder.glob("*") if _OURS.match(path.name)]
        folders = (path for path in own if not path.is_symlink())
        inner = (path for folder in folders for path in folder.glob("*"))
        return [*(path for path in inner if _OURS.match(path.name)), *own]


def cache_folder() -> Path:
    if chosen := os.environ.get("PLUGCOREF_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plugcoref"
