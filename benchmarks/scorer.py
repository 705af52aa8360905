"""Time of the scorer with all metrics, on OntoGUM train against itself and on ten times as much."""

import gzip

from common import arguments, quickest, table


def main() -> None:
    args = arguments(__doc__)
    text = gzip.decompress((args.corpora / "ontogum/train.conll.gz").read_bytes()).decode()
    rows = []
    for copies in (1, 10):
        path = args.work / "copies.conll"
        renamed = (
            text.replace("#begin document (", f"#begin document ({n}") for n in range(copies)
        )
        path.write_text("".join(renamed), encoding="utf-8")
        rows.append((copies, f"{quickest('score', path, path).cpu:.2f}"))
    table(("copies", "CPU s"), rows)


if __name__ == "__main__":
    main()
