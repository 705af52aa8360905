"""The bundled models' time to start and words a second, beside plain transformers in fp32.

Each figure is the best of some rounds, in CPU time, on one thread. With `--against`, another
version of plugcoref takes turns with this one, and the perceptron's command is timed too.
"""

from __future__ import annotations

import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import Run, arguments, measure, table
from raw_text import words_of

import plugcoref
from plugcoref import Document
from plugcoref.backends.neural.encoder.bert_weights import BertWeights
from plugcoref.backends.neural.encoder.onnx_graph import MICROSOFT, Graph
from plugcoref.backends.neural.encoder.onnx_session import session
from plugcoref.backends.neural.encoder.running_text import TextEncoder
from plugcoref.syntax.spelling import running_text

WORK = Path(__file__).with_name("timed_work.py")
PLAIN, PLAIN_STEP = "transformers", 10  # it is slow, and gets a tenth of the texts
COLUMNS = {"long": "long texts", "short": "1,000 sentences", "single": "one call each"}


def write_texts(corpora: Path, path: Path, step: int) -> dict[str, int]:
    """One in every `step`. Returns the number of words for each of `COLUMNS`."""
    documents = [words_of(gold.document) for gold in plugcoref.read(corpora / "gum/dev.conllu.gz")]
    sentences = [
        Document.from_sentences([document.words[nodes.start : nodes.stop]])
        for document in documents
        for nodes in document.sentences
    ]
    chosen = {"long": documents[::3], "short": sentences[:1000], "single": sentences[:1000:10]}
    chosen = {name: own[::step] for name, own in chosen.items()}
    texts = {name: [running_text(each).text for each in own] for name, own in chosen.items()}
    path.write_text(json.dumps(texts), encoding="utf-8")
    return {name: sum(map(len, own)) for name, own in chosen.items()}


def python(version: Path | None, *words: object) -> Run:
    path = [f"PYTHONPATH={version}"] if version else []
    return measure("env", *path, sys.executable, "-P", *words)


def encoder_of(name: str) -> dict[str, Any]:
    return dict(plugcoref.load(name).config["backend"]["config"]["encoder"])


def models(args: Namespace) -> Iterator[tuple[object, ...]]:
    files = {step: args.work / f"texts-{step}.json" for step in (1, PLAIN_STEP)}
    words = {step: write_texts(args.corpora, path, step) for step, path in files.items()}
    for name in args.models:
        own = encoder_of(name)
        plain = PLAIN, own["name"], max(own["layers"])
        runners: dict[str, tuple[Path | None, int, tuple[object, ...]]] = {
            name: (None, 1, (name,)),
            f"{PLAIN}, its encoder alone": (None, PLAIN_STEP, plain),
        }
        if args.against and name != "multilingual":  # which is not in every release
            runners[f"{name} of {args.against.name}"] = args.against, 1, (name,)
        starts, seconds = defaultdict[str, list[Run]](list), defaultdict[str, list[Any]](list)
        for _round in range(args.rounds):
            for title, (version, step, model) in runners.items():
                seconds[title].append(json.loads(python(version, WORK, files[step], *model).stdout))
                starts[title].append(python(version, WORK, "-", *model))
        for title, (_, step, _) in runners.items():
            start = min(starts[title])
            rates = (words[step][c] / min(own[c] for own in seconds[title]) for c in COLUMNS)
            yield title, f"{start.cpu:.2f}", round(start.megabytes), *map(round, rates)


def best_rate(run: Callable[[], object], operations: float) -> int:
    """In billions a second."""
    times = []
    for _ in range(20):
        started = time.process_time()
        run()
        times.append(time.process_time() - started)
    return round(operations / min(times) / 1e9)


def operations(name: str) -> tuple[object, ...]:
    """Those of the encoder's products and attention in one window, and of one product alone."""
    own = encoder_of(name)
    width, length = own["layer_width"], own["window"]
    inner = BertWeights(own["name"], own["revision"]).config["intermediate_size"]
    run = TextEncoder(own["name"], own["revision"]).quantised(own["layers"])
    each = 2 * max(own["layers"]) * width * (4 * width + 2 * inner + 2 * length)
    graph, one = Graph(), np.float32(1)
    values = graph.add("QuantizeLinear", "input", one, np.uint8(0))
    weights = np.ones((width, inner), np.int8)
    result = graph.add("MatMulIntegerToFloat", values, weights, one, one, domain=MICROSOFT)
    product, rows = session(graph.finished(["input"], [result])), np.ones((length, width), "f")
    return (
        name,
        best_rate(lambda: run(np.arange(100, 100 + length)[None]), each * length),
        best_rate(lambda: product(rows), 2 * length * width * inner),
    )


def perceptrons(args: Namespace) -> Iterator[tuple[object, ...]]:
    """Both versions predict with the other one's model."""
    corpus, model, out = args.corpora / "ontogum", args.work / "other.npz", args.work / "out.conll"
    command = ("-m", "plugcoref")
    python(args.against, *command, "train", "-in", corpus / "train.conll.gz", "-out", model)
    predict = (*command, "predict", "-model", model, "-in", corpus / "dev.conll.gz", "-out", out)
    turns = range(10 * args.rounds)
    runs = np.array([[python(v, *predict).cpu for v in (None, args.against)] for _ in turns])
    yield *(f"{own:.2f}" for own in runs.min(axis=0)), f"{np.median(runs[:, 1] / runs[:, 0]):.2f}"


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--models", nargs="*", default=["english", "english-fast", "multilingual"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", type=Path, help="where `pip install --target` has put it")


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    args = arguments(__doc__, flags)
    table(("", "seconds to start", "peak MiB", *COLUMNS.values()), models(args))
    table(("10⁹ operations a second", "encoder", "one product"), map(operations, args.models))
    if args.against:
        table(("plugcoref-predict", args.against.name, "median ratio"), perceptrons(args))


if __name__ == "__main__":
    main()
