"""Bundled data: an English model, and a sample of short original texts, model-labelled."""

from pathlib import Path

BUNDLED_MODEL = Path(__file__).with_name("english.npz")


def sample_path(split: str) -> Path:
    return Path(__file__).with_name(f"sample-{split}.conllu")
