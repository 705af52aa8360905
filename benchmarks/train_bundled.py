"""Trains the bundled English model, plugcoref/data/english.npz."""

from common import ROOT, arguments, plugcoref


def main() -> None:
    corpora = arguments(__doc__).corpora
    run = plugcoref(
        *("train", "-backend", "neural", "-syntax", "ignore", "-scheme", "gum"),
        *("-in", corpora / "gum/train.conllu.gz", corpora / "litbank/train.conll.gz"),
        *("-dev", corpora / "gum/dev.conllu.gz", corpora / "litbank/dev.conll.gz"),
        *("-out", ROOT / "plugcoref/data/english.npz"),
    )
    print(run.stderr)


if __name__ == "__main__":
    main()
