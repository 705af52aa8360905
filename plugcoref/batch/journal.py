"""The finished documents of a run, in the cache, until the whole output is written."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from typing import IO

from ..errors import warn
from ..files import cache_folder
from .records import Record


class Journal:
    """`run` identifies the model and the settings; a journal of another run is started anew."""

    def __init__(self, output: str, run: str) -> None:
        name = hashlib.sha256(os.fsencode(os.path.abspath(output))).hexdigest()
        self._path = cache_folder() / "runs" / f"{name}.jsonl"
        self._places: dict[str, int] = {}
        self._stream: IO[bytes] | None = None
        self.reused = 0
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._stream = open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")  # noqa: SIM115
            self._index(self._stream, f"{run}\n".encode())
        except OSError as error:
            self._give_up(error)

    def _index(self, stream: IO[bytes], header: bytes) -> None:
        if stream.readline() != header:
            stream.seek(0)
            stream.write(header)
            stream.truncate()
            return
        end = stream.tell()
        for line in stream:
            if not line.endswith(b"\n"):  # the run was killed while it wrote this
                break
            self._places[line.partition(b" ")[0].decode(errors="replace")] = end
            end += len(line)
        stream.truncate(end)

    def _give_up(self, error: OSError) -> None:
        warn(f"cannot write {self._path} ({error.strerror}), so a rerun will not resume")
        self._stream = None

    def get(self, key: str) -> Record | None:
        if self._stream and key in self._places:
            self._stream.seek(self._places[key])
            with suppress(ValueError):
                record: Record = json.loads(self._stream.readline().partition(b" ")[2])
                self.reused += 1
                return record
        return None

    def add(self, key: str, record: Record) -> None:
        try:
            if self._stream:
                self._stream.seek(0, os.SEEK_END)
                self._stream.write(f"{key} {json.dumps(record, separators=(',', ':'))}\n".encode())
                self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def close(self, *, finished: bool) -> None:
        if self._stream:
            self._stream.close()
            if finished:
                self._path.unlink(missing_ok=True)
