"""What speed.py runs in a new process: timed_work.py TEXTS.json|- MODEL|transformers [NAME LAYERS]

It resolves one sentence, and then prints the CPU seconds that each kind of text takes. It uses only
what every release has.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Work = Callable[[Sequence[str]], object]


def resolver(name: str) -> Work:
    import plugcoref

    model = plugcoref.load(name)
    return lambda texts: list(model.predict_all(texts))


def plain_encoder(name: str, layers: int) -> Work:
    """Without the layers that are not read, and in windows of 512 that do not overlap."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, num_hidden_layers=layers, dtype=torch.float32)

    @torch.inference_mode()
    def encode(texts: Sequence[str]) -> None:
        split = tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)
        windows = sorted(split["input_ids"], key=len)
        size = 32 if len(windows[-1]) < 256 else 1
        for at in range(0, len(windows), size):
            model(**tokenizer.pad({"input_ids": windows[at : at + size]}, return_tensors="pt"))

    return encode


def main(path: str, name: str, *encoder: str) -> None:
    work = plain_encoder(encoder[0], int(encoder[1])) if encoder else resolver(name)
    work(["Ann lost her hat."])
    seconds = {}
    for kind, texts in ({} if path == "-" else json.loads(Path(path).read_bytes())).items():
        started = time.process_time()
        for batch in [[text] for text in texts] if kind == "single" else [texts]:
            work(batch)
        seconds[kind] = time.process_time() - started
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
