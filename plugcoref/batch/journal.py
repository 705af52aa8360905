"""The finished documents of a run, in the cache, until the whole output is written."""

from __future__ import annotations

import hashlib
import io
import json
import os
import pickle
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from ..corpus import Annotated
from ..corpus.document import contents_of
from ..corpus.given_inputs import Task
from ..util.cache import Cache, Key
from ..util.errors import warn
from ..util.overwriting import check_input
from ..util.provenance import Code, code_mark, first_change, loaded_code, paths_in
from ..util.replies import Replies
from .records import Record, to_record

if TYPE_CHECKING:
    from filelock import BaseFileLock

_CACHE = Cache("runs")
_CODE = "code"  # the key of the lines that say which code made the records


class Journal:
    """`run` identifies the model and the settings. Nothing is kept of another, or of other code.

    For the first `delay` seconds, results wait in memory, so that a short run writes nothing.
    """

    def __init__(self, output: str, run: str, delay: float = 0) -> None:
        self._output, self._run, self._name = output, run, Key(os.path.abspath(output)).name
        self._path, self._due = _CACHE.folder / self._name, time.monotonic() + delay
        self.replies: Replies | None = None
        """For an endpoint's, since one long document may take thousands."""
        self._places: dict[str, int] = {}
        self._code: Code = {}
        self._mark: object = None  # of when the code was last noted
        self._lock: BaseFileLock | None = None  # until it is opened
        self._stream: IO[bytes] | None = None
        self._waiting: list[tuple[Task, Annotated | Record]] = []
        self.reused = 0
        if not delay or os.path.exists(self._path):
            self._open()

    def _open(self) -> None:
        from filelock import FileLock, Timeout

        self._lock = FileLock(self._path.with_suffix(".lock"), mode=0o600, thread_local=False)
        try:
            _CACHE.private_folder()
            self._lock.acquire(timeout=0)
            self._stream = open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")  # noqa: SIM115
            self.replies = Replies(self._name)
            if not self._index(self._stream, f"{self._run}\n".encode()):
                self.replies.clear()
        except Timeout:
            rival = f"another run is writing {self._output} too"
            warn(f"{rival}; the last to end wins, and this won't resume")
        except OSError as error:
            self._give_up(error)
        self.note({})
        while self._waiting:
            self.add(*self._waiting.pop(0))

    def _index(self, stream: IO[bytes], header: bytes) -> bool:
        """Says whether an earlier run is resumed."""
        end = len(header) if stream.readline() == header else 0
        try:
            for line in stream if end else ():
                if not line.endswith(b"\n"):  # the run was killed while it wrote this
                    break
                key, _, value = line.partition(b" ")
                if key.decode() == _CODE:
                    self._code |= json.loads(value)
                self._places[key.decode()] = end
                end += len(line)
        except ValueError:
            end = 0
        if end and (module := first_change(self._code)):
            warn(f"{module} has changed since an earlier run, which is therefore not resumed")
            end = 0
        if not end:
            self._places, self._code = {}, {}
            stream.seek(0)
        stream.truncate(end or stream.write(header))
        return bool(end)

    def _give_up(self, error: OSError) -> None:
        warn(f"cannot write {self._path} ({error.strerror}), so a rerun will not resume")
        if stream := self._stream:
            self._stream = None
            with suppress(OSError):
                stream.close()

    def _key(self, task: Task) -> Key:
        """Pickling its long columns for a digest is several times as quick as JSON."""
        (pickler := pickle.Pickler(spelt := io.BytesIO())).fast = True  # whatever shares objects
        pickler.dump(contents_of(task.document))
        return Key(self._run, hashlib.sha256(spelt.getvalue()).hexdigest(), task.mentions)

    def get(self, task: Task) -> Record | None:
        if self._stream and self._places and (key := self._key(task)).name in self._places:
            self._stream.seek(self._places[key.name])
            with suppress(ValueError):
                if data := key.decrypt(b64decode(self._stream.readline().partition(b" ")[2])):
                    self.reused += 1
                    return cast("Record", json.loads(data))
        return None

    def note(self, code: Code) -> None:
        """What a worker has read, and whatever this process has since it was last asked."""
        if not self._lock:
            return
        if self._mark != code_mark():
            self._mark, code = code_mark(), code | loaded_code()
        if new := {name: entry for name, entry in code.items() if name not in self._code}:
            for path in paths_in(new):
                check_input(path)
            self._code |= new
            self._append(_CODE, json.dumps(new).encode())

    def add(self, task: Task, result: Annotated | Record) -> None:
        if not self._lock:
            self._waiting.append((task, result))
            if time.monotonic() > self._due:
                self._open()
            return
        record = to_record(task.document, result) if isinstance(result, Annotated) else result
        key, data = self._key(task), json.dumps(record, separators=(",", ":")).encode()
        self._append(key.name, b64encode(key.encrypt(data)))

    def _append(self, name: str, value: bytes) -> None:
        try:
            if self._stream:
                self._stream.seek(0, os.SEEK_END)
                self._stream.write(b"%s %s\n" % (name.encode(), value))
                self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def close(self, *, finished: bool) -> None:
        """Nothing is left of a run that has `finished`."""
        if self._waiting and not finished:
            self._open()
        if not self._lock:
            return
        if self._stream:
            self._stream.close()
        self._lock.release()
        if finished and self.replies:
            self.replies.clear()
            for path in (self._path, Path(self._lock.lock_file)):
                path.unlink(missing_ok=True)
