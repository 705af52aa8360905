"""The example plugins on OntoGUM dev, each beside what it replaces, as means over seeds."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import fmean, stdev

from common import ROOT, arguments, plugcoref, scored, table

SEEDS = (1, 2, 3)
NEURAL = "-backend", "neural", "-mentions", "syntax", "-n_iter", 5

# A title, the plugin's flag and file, which prediction needs too, and the other flags of training.
SYSTEMS: dict[str, list[tuple[str, str | None, tuple[object, ...]]]] = {
    "linear": [
        ("ranking", None, ()),
        ("pair_features.py", "-features", ()),
        ("verb_mentions.py", "-mentions", ()),
        ("sklearn_backend.py", "-backend", ()),
    ],
    "neural": [("ranking, neural", None, NEURAL), ("bilinear_network.py", "-approach", NEURAL)],
}


def rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    train, dev = (args.corpora / f"ontogum/{split}.conll.gz" for split in ("train", "dev"))
    for kind in [args.only] if args.only else SYSTEMS:
        model, out = args.work / f"example-{kind}.npz", args.work / f"example-{kind}.conll"
        for title, flag, flags in SYSTEMS[kind]:
            plugin = (flag, ROOT / "examples" / title) if flag else ()
            scores, runs = [], []
            for seed in SEEDS:
                data = "-in", train, "-out", model, "-random_seed", seed
                runs.append(plugcoref("train", *plugin, *flags, *data))
                plugcoref("predict", *plugin, "-model", model, "-in", dev, "-out", out)
                scores.append(scored(dev, out)["conll"])
            quickest = min(runs)  # the first neural run also fills the cache of vectors
            yield (
                title,
                fmean(scores),
                stdev(scores),
                round(quickest.cpu),
                round(quickest.megabytes),
            )


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--only", choices=list(SYSTEMS))


if __name__ == "__main__":
    table(
        ("system", "CoNLL F1", "sd", "training CPU s", "peak MB"), rows(arguments(__doc__, flags))
    )
