"""Names that several formats share: default document ids, and the note on gold inputs."""

from __future__ import annotations

import re
from pathlib import PurePath

from ..corpus import Annotation

GOLD_INPUTS_NOTE = re.compile(r"#\s*predicted_with_gold\s*=(.*)")


def gold_inputs_note(annotation: Annotation) -> list[str]:
    """The comment line, if any, by which a response admits what gold it was given."""
    if not annotation.gold_inputs:
        return []
    return [f"# predicted_with_gold = {' '.join(annotation.gold_inputs)}"]


def default_id(path: str, count: int) -> str:
    """The id of the `count`th document of a file that does not name it."""
    stem = PurePath(PurePath(path).name.removesuffix(".gz")).stem
    return stem if count == 1 else f"{stem}_{count}"
