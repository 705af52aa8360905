"""Coreference metrics that agree with the CoNLL reference scorer and the CorefUD scorer."""

from .protocol import Protocol
from .scorer import score
from .scores import Score, Scores, macro_average

__all__ = ["Protocol", "Score", "Scores", "macro_average", "score"]
