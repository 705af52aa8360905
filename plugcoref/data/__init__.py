"""Bundled data: two English models, and a sample of short original texts, model-labelled."""

from pathlib import Path

from ..util.files import StrPath

BUNDLED_NAMES = ("english", "english-fast")
BUNDLED_MODEL = Path(__file__).with_name("english.npz")


def model_file(model: StrPath | None) -> StrPath:
    """From a path or a bundled model's name. A file that has such a name comes first."""
    if model in BUNDLED_NAMES and not Path(model).is_file():
        return BUNDLED_MODEL.with_name(f"{model}.npz")
    return BUNDLED_MODEL if model is None else model


def sample_path(split: str) -> Path:
    return Path(__file__).with_name(f"sample-{split}.conllu")
