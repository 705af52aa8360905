"""A pool of worker processes, which end with the one that started them."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .errors import PlugcorefError


@contextmanager
def process_pool(processes: int, start: Callable[[Any], None], given: object) -> Iterator[Any]:
    """Each worker begins with `start(given)`."""
    import loky  # which, unlike multiprocessing, takes a notebook's functions and needs no guard

    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, loky.cpu_count() // processes))
    pool = loky.ProcessPoolExecutor(
        processes,
        initializer=_start,
        initargs=(start, given, os.getpid()),
        env={"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
    )
    try:
        yield pool
    except loky.BrokenProcessPool:
        raise PlugcorefError("a worker died, perhaps out of memory") from None
    finally:
        pool.shutdown(kill_workers=True)


def _start(start: Callable[[Any], None], given: object, parent: int) -> None:
    def end_with_parent() -> None:  # which cannot tell its workers if it is killed
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    start(given)
    threading.Thread(target=end_with_parent, daemon=True).start()
