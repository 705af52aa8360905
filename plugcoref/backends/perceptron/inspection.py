"""The perceptron's weightiest features, and the words in their names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...features import GraphFeatures
from ...features.templates import OUTCOMES
from ...features.weights import unpack
from ...graph import Arcs
from ...mentions.closed_values import CLOSED_VALUES
from ...state import State
from .naming import label_offset, names_of, weightiest
from .scorer import PerceptronConfig

_SEARCHED = 3000  # weights whose features are looked for in other documents than the training's

# The values of any other attribute, a user's own too, may be words.
_WORDLESS = CLOSED_VALUES.keys() | set(
    """fine_type name_type agreement tag previous_tag next_tag deprel ancestry shape frame register
    next_pronoun""".split()
)


def named_weights(
    state: State[PerceptronConfig],
    graphs: Iterable[tuple[GraphFeatures, Arcs]] | None = None,
    scored_labels: Sequence[bool] = (True,),
) -> list[tuple[str, float]] | None:
    weights, names = unpack(state.config.hash_bits, state.arrays), state.config.feature_names
    if graphs is not None:
        places = weightiest(weights, _SEARCHED)
        names = names_of(places, graphs, len(weights.array), label_offset(scored_labels))
    if names is None:
        return None
    named = [(name, float(weights.array[place])) for place, name in names.items()]
    return sorted(named, key=lambda feature: (-abs(feature[1]), feature[0]))


def training_text(state: State[PerceptronConfig]) -> dict[str, list[str]]:
    names = (state.config.feature_names or {}).values()
    atoms = (part.partition("=") for name in names for part in name.rsplit(" [", 1)[0].split(" ∧ "))
    words = [value for atom, _, value in atoms if _may_be_words(atom, value)]
    return {"words in the names of features": words}


def _may_be_words(atom: str, value: str) -> bool:
    side, _, attribute = atom.partition(".")
    if side in ("ana", "ante"):
        is_open = attribute not in _WORDLESS
    else:  # a comparison has a few outcomes, and a pair feature any value
        is_open = not any(value in outcomes for outcomes in OUTCOMES.values())
    return is_open and any(map(str.isalnum, value)) and value not in ("None", "True", "False")
