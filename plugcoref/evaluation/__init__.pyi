from .protocol import Protocol as Protocol
from .scorer import score as score
from .scores import Score as Score, Scores as Scores, macro_average as macro_average
