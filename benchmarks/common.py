"""What the benchmarks share: their flags, measured commands, and tables."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plugcoref import System
from plugcoref.util.provenance import files_digest

_SOURCES = (".py", ".pyx", ".pxd", ".txt", ".json", ".j2")

ROOT = Path(__file__).resolve().parents[1]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
XLMR = "FacebookAI/xlm-roberta-base"
PRECISION = os.environ.get("BENCHMARK_PRECISION", "bf16")  # fp32 for a CPU without bf16
_IN_8_BITS = {"encoder_layers": "6,11,15,19", "quantize": "int8", "precision": PRECISION}
ROBERTA_LARGE = {"encoder": "FacebookAI/roberta-large", **_IN_8_BITS}
XLMR_LARGE = {"encoder": "FacebookAI/xlm-roberta-large", **_IN_8_BITS}


class Run(NamedTuple):
    cpu: float  # seconds of the whole process, user and system
    wall: float
    megabytes: float
    stdout: str
    stderr: str


def arguments(description: str | None, more: Callable[[ArgumentParser], object] = id) -> Namespace:
    parser = ArgumentParser(description=description)
    default = os.environ.get("PLUGCOREF_CORPORA", ROOT.parent / "shared" / "corpora")
    parser.add_argument("--corpora", type=Path, default=default, help="see docs/benchmarks.md")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "benchmark-output", help="for models, which are reused"
    )
    more(parser)
    args = parser.parse_args()
    if not args.corpora.is_dir():
        parser.error(f"there is no folder {args.corpora}")
    args.work.mkdir(parents=True, exist_ok=True)
    return args


def bundled_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--models", nargs="+", default=["english", "english-fast"])


def as_flags(settings: Mapping[str, object]) -> list[object]:
    return [word for name, value in settings.items() for word in (f"-{name}", value)]


def measure(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.monotonic()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.monotonic() - started
        out.seek(0)
        err.seek(0)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read()}")
        megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return Run(usage.ru_utime + usage.ru_stime, wall, megabytes, out.read(), err.read())


def plugcoref(*words: object) -> Run:
    return measure(sys.executable, "-m", "plugcoref", *words)


def quickest(*words: object) -> Run:
    """The best of three, since other work on the machine only ever adds time."""
    return min(plugcoref(*words) for _ in range(3))


def trained(model: Path, *command: object) -> Path:
    """It is reused only if its command, the files that this names, and plugcoref are the same."""
    package = (ROOT / folder for folder in ("plugcoref", "approaches"))
    sources = sorted(f for folder in package for f in folder.rglob("*") if f.suffix in _SOURCES)
    named = [str(word).rpartition("=")[2] for word in command]
    stamp, work = model.with_suffix(".stamp"), f"{command}\n{files_digest([*sources, *named])}\n"
    if not (
        model.exists() and stamp.exists() and stamp.read_text() == work + files_digest([model])
    ):
        run = plugcoref(*command, "-out", model)
        stamp.write_text(work + files_digest([model]))
        print(f"{run.stderr}Training took {run.cpu / 60:.1f} CPU minutes", file=sys.stderr)
    return model


def scored(key: Path, response: Path, *flags: str) -> Any:
    return json.loads(plugcoref("score", key, response, "-json", *flags).stdout)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def with_interval(system: System) -> str:
    assert system.gain is not None and system.gain_interval
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(system.gain, *system.gain_interval)
