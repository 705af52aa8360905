"""Accuracy, time and memory of the perceptron beside cort's, and how they grow with a document."""

from __future__ import annotations

import gzip
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, arguments, measure, plugcoref, quickest, scored, table

# cort 0.2.4.5 on the same documents and kind of machine: 5 epochs, cost scaling 100, seed 23.
STATED = {"ranking": 60.6, "pair": 59.1, "closest": 60.2, "tree": 58.3}
STATED_COSTS = {"train": 1100.0, "memory": 11_000.0, "predict": 170.0}
_CORT = "cort.coreference"
_CORT_PARTS = {
    "ranking": ("mention_ranking", "RankingPerceptron"),
    "closest": ("mention_ranking", "RankingPerceptronClosest"),
    "tree": ("antecedent_trees", "AntecedentTreePerceptron"),
    "pair": ("mention_pairs", "MentionPairsPerceptron"),
}


def run_cort(args: Namespace, approach: str) -> tuple[float, dict[str, float]]:
    train, dev, model, out = (args.work / f"cort-{n}" for n in ("train", "dev", "model", "out"))
    for split, path in (("train", train), ("dev", dev)):
        path.write_bytes(gzip.decompress((args.corpora / f"ontogum/{split}.conll.gz").read_bytes()))
    name, perceptron = _CORT_PARTS[approach]
    module, pair = f"{_CORT}.approaches.{name}", approach == "pair"
    cost = "null_cost" if pair else "cost_based_on_consistency"
    training = measure(
        *(args.cort / "bin/cort-train", "-in", train, "-out", model),
        *("-extractor", f"{module}.extract_{'training_' * pair}substructures"),
        *("-perceptron", f"{module}.{perceptron}"),
        *("-cost_function", f"{_CORT}.cost_functions.{cost}", "-cost_scaling", 100),
    )
    prediction = measure(
        *(args.cort / "bin/cort-predict-conll", "-in", dev, "-model", model, "-out", out),
        *("-extractor", f"{module}.extract_{'testing_' * pair}substructures"),
        *("-perceptron", f"{module}.{perceptron}"),
        *("-clusterer", f"{_CORT}.clusterer.{'best_first' if pair else 'all_ante'}"),
    )
    costs = {"train": training.cpu, "memory": training.megabytes, "predict": prediction.cpu}
    return scored(dev, out)["conll"], costs


def accuracy(args: Namespace, cort: dict[str, float]) -> Iterator[tuple[object, ...]]:
    cases = [("ontogum", "conll", name) for name in STATED]
    for corpus, ending, approach in [
        *cases,
        *((c, "conllu", "ranking") for c in ("gum", "no_narc")),
    ]:
        train, dev = (args.corpora / f"{corpus}/{split}.{ending}.gz" for split in ("train", "dev"))
        model, out = args.work / f"{corpus}-{approach}.npz", args.work / f"dev.{ending}"
        plugcoref("train", "-approach", approach, "-in", train, "-out", model)
        plugcoref("predict", "-model", model, "-in", dev, "-out", out)
        yield (
            corpus,
            approach,
            cort[approach] if corpus == "ontogum" else "",
            scored(dev, out)["conll"],
        )


def speed(args: Namespace, cort: dict[str, float]) -> Iterator[tuple[object, ...]]:
    train, dev = (args.corpora / f"ontogum/{split}.conll.gz" for split in ("train", "dev"))
    model = args.work / "timed.npz"
    training = quickest("train", "-in", train, "-out", model)
    prediction = quickest("predict", "-in", dev, "-model", model, "-out", args.work / "dev.conll")
    for title, name, ours in (
        ("training, CPU s", "train", training.cpu),
        ("training, peak MB", "memory", training.megabytes),
        ("predicting dev, CPU s", "predict", prediction.cpu),
    ):
        yield title, cort[name], f"{ours:.2f}", f"{cort[name] / ours:.0f} times less"
    per_arc = [int(n.replace(",", "")) for n in re.findall(r"([\d,]+) ns an arc", training.stderr)]
    yield "training, ns an arc and epoch", "", sum(per_arc) // len(per_arc), ""
    for name in ("nearby", "cort_style"):
        plugin = plugcoref(
            "train", "-approach", ROOT / f"examples/{name}.py", "-in", train, "-out", model
        )
        yield (
            f"training {name}.py, CPU s",
            "",
            plugin.cpu,
            f"{plugin.cpu / training.cpu:.1f} times ranking's",
        )


def one_document(source: Path, words: int, target: Path) -> None:
    """The first sentences of a corpus as one document, without coreference."""
    lines = ["#begin document (long); part 000"]
    with gzip.open(source, "rt", encoding="utf-8") as stream:
        for line in stream:
            if not line.strip() and words <= 0:
                break
            if not line.startswith("#"):
                lines.append(line.strip() and "\t".join([*line.split("\t")[:-1], "-"]))
                words -= bool(line.strip())
    target.write_text("\n".join([*lines, "", "#end document", ""]), encoding="utf-8")


def growth(args: Namespace) -> Iterator[tuple[object, ...]]:
    for words in (10_000, 100_000):
        one_document(
            args.corpora / "ontogum/train.conll.gz", words, path := args.work / "long.conll"
        )
        model, out = args.work / "ontogum-ranking.npz", args.work / "long-out.conll"
        run = quickest("predict", "-in", path, "-model", model, "-out", out)
        yield f"{words:,}", f"{run.cpu:.2f}", round(run.megabytes)


def main() -> None:
    args = arguments(__doc__, lambda p: p.add_argument("--cort", type=Path, help="its environment"))
    scores, costs = STATED, STATED_COSTS
    if args.cort:
        runs = {approach: run_cort(args, approach) for approach in STATED}
        scores, costs = {name: run[0] for name, run in runs.items()}, runs["ranking"][1]
    else:
        print("cort was not run (see --cort), so its figures are the stated ones.", file=sys.stdout)
    table(("corpus", "approach", "cort", "plugcoref"), accuracy(args, scores))
    table(("OntoGUM, ranking", "cort", "plugcoref", ""), speed(args, costs))
    table(("words in one document", "CPU s", "peak MB"), growth(args))


if __name__ == "__main__":
    main()
