"""How many threads to run, and a pool of worker processes that end with their parent."""

from __future__ import annotations

import io
import os
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any

from .errors import PlugcorefError


def thread_count(processes: int = 1) -> int:
    """For each of these processes: `OMP_NUM_THREADS`, or else its share of the usable cores.

    Those are limited by the CPU affinity and by a container's quota.
    """
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if outermost.isdecimal() and int(outermost):
        return int(outermost)
    import loky

    with warnings.catch_warnings(), redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore")  # that it counts logical cores where it sees no others
        return max(1, int(loky.cpu_count(only_physical_cores=True)) // processes)


@contextmanager
def process_pool(processes: int, shared: object) -> Iterator[Any]:
    """Each worker is sent `shared` once, and has it from `shared_value`."""
    import loky  # which, unlike multiprocessing, takes a notebook's functions and needs no guard

    threads = str(thread_count(processes))
    pool = loky.ProcessPoolExecutor(
        processes,
        initializer=_start,
        initargs=(shared, os.getpid()),
        env={"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
    )
    try:
        yield pool
    except loky.BrokenProcessPool:
        raise PlugcorefError("a worker died, perhaps out of memory") from None
    finally:
        pool.shutdown(kill_workers=True)


_shared: list[Any] = []  # a worker's


def shared_value() -> Any:
    return _shared[0]


def _start(shared: object, parent: int) -> None:
    def end_with_parent() -> None:  # which cannot tell its workers if it is killed
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _shared.append(shared)
