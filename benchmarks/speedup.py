"""The perceptron beside that of an earlier commit, which is built in the work folder."""

from __future__ import annotations

import compileall
import json
import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from common import ROOT, arguments, measure, scored, table

SEEDS = (1, 2, 3)
REPEATS = 3  # of the short runs

# Each version runs these, so they keep to what both have.
IN_PYTHON = """
import json, sys, time, plugcoref
train, dev = (list(plugcoref.read(path)) for path in sys.argv[1:3])
started = time.process_time()
model = plugcoref.train("ranking", train, random_seed=int(sys.argv[3]))
trained = time.process_time()
for gold in dev:
    model.predict(gold.document)
print(json.dumps([trained - started, time.process_time() - trained]))
"""
LOADED = """
import sys, time, plugcoref
model, dev = plugcoref.load(sys.argv[1]), list(plugcoref.read(sys.argv[2]))
started = time.process_time()
for gold in dev:
    model.predict(gold.document)
print(time.process_time() - started)
"""


def built(commit: str, work: Path) -> Path:
    target = work.resolve() / f"{commit}-built"
    if not target.exists():
        with TemporaryDirectory() as source:
            subprocess.run(["git", "clone", "-q", ROOT, source], check=True)
            subprocess.run(["git", "-C", source, "checkout", "-q", commit], check=True)
            pip = sys.executable, "-m", "pip"
            measure(*pip, "install", "--no-deps", "--target", target, source)
    return target


def figures(args: Namespace, seed: int) -> dict[str, float]:
    train, dev = (args.corpora / f"ontogum/{split}.conll.gz" for split in ("train", "dev"))
    model, out = args.work / "speedup.npz", args.work / "speedup.conll"
    python = sys.executable, "-P"  # or the working folder's plugcoref would be found first
    command = *python, "-m", "plugcoref"
    training, prediction = json.loads(measure(*python, "-c", IN_PYTHON, train, dev, seed).stdout)
    whole_training = measure(*command, "train", "-in", train, "-random_seed", seed, "-out", model)
    loaded = (measure(*python, "-c", LOADED, model, dev) for _ in range(REPEATS))
    predict = *command, "predict", "-in", dev, "-model", model, "-out", out
    return {
        "`train`, CPU s": training,
        "`predict` on dev, after training, CPU s": prediction,
        "`predict` on dev, in a new process, CPU s": fmean(float(run.stdout) for run in loaded),
        "`plugcoref-train`, CPU s": whole_training.cpu,
        "`plugcoref-predict` on dev, CPU s": fmean(measure(*predict).cpu for _ in range(REPEATS)),
        "CoNLL F1": scored(dev, out)["conll"],
    }


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--commit", default="2396bcd")


def main() -> None:
    args = arguments(__doc__, flags)
    paths = str(built(args.commit, args.work)), ""
    for folder in ("plugcoref", "approaches", "analysis"):  # as pip has compiled the other
        compileall.compile_dir(ROOT / folder, quiet=1)
    runs = defaultdict[str, tuple[list[float], list[float]]](lambda: ([], []))
    for seed in SEEDS:
        for side, path in enumerate(paths):
            os.environ["PYTHONPATH"] = path
            for name, value in figures(args, seed).items():
                runs[name][side].append(value)
    rows = []
    for name, sides in runs.items():
        then, now = map(fmean, sides)
        rows.append((name, f"{then:.2f}", f"{now:.2f}", f"{then / now:.2f}" * ("CPU" in name)))
    table(("mean of three seeds", args.commit, "today", "times as fast"), rows)


if __name__ == "__main__":
    main()
