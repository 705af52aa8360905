"""The bundled sample: short original texts, model-labelled, for trying things out."""

from pathlib import Path


def sample_path(split: str) -> Path:
    return Path(__file__).with_name(f"sample-{split}.conllu")
