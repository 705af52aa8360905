"""Every approach on each backend, on OntoGUM dev."""

from argparse import ArgumentParser

from common import PRECISION, arguments, plugcoref

TRAINED = ("ranking", "pair", "closest", "entity", "easy-first")
SETTINGS = {
    "perceptron": ("tree", "multigraph", "-seeds", 1, 2, 3),
    "neural": ("-seeds", 1, "-mentions", "syntax", "-precision", PRECISION),
}


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", nargs="+", choices=SETTINGS, default=list(SETTINGS))


def main() -> None:
    args = arguments(__doc__, flags)
    train, dev = (args.corpora / f"ontogum/{split}.conll.gz" for split in ("train", "dev"))
    for backend in args.backend:
        data = "-in", train, "-dev", dev, "-out", args.work / f"approaches-{backend}.html"
        run = plugcoref(
            "compare",
            "-backend",
            backend,
            *data,
            "-rerun",
            "-approach",
            *TRAINED,
            *SETTINGS[backend],
        )
        print(f"{backend}\n{run.stdout}", flush=True)


if __name__ == "__main__":
    main()
