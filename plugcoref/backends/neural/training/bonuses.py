"""What is added to the scores of mentions, zeros and links, for each scheme."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from statistics import fmean

import numpy as np

from ....protocols import Trained, TrainingData
from ..config import Bonuses, NetworkConfig
from ..network.network import Network

_STEP, _MOST_STEPS = 0.5, 4
_ZEROS_WEIGHT = 0.25  # zeros are too few to move the CoNLL score by more than chance does


def first_bonuses(data: TrainingData, corpora: Iterable[str]) -> Bonuses:
    """A detector that knows only coreferent mentions is too shy without the larger one."""
    return Bonuses(mention=0.5 if all(data.scheme(name).singletons for name in corpora) else 1.5)


def choose_bonuses(data: TrainingData, network: Network, trained: Trained) -> None:
    """Each scheme's bonuses climb a step at a time, for as long as its own dev score gains."""
    first, start = data.evaluate(trained), network.config
    names = ["link"] * (first.threshold is None)  # or the threshold does its work
    if start.detector:
        names += ["mention", *["zero"] * bool(start.detector.zeros)]
    best = dict(first.by_scheme)
    kept = {scheme: start.bonuses_of(scheme) for scheme in best}

    def gaining(schemes: list[str | None], name: str, step: float) -> list[str | None]:
        tried = {s: replace(kept[s], **{name: getattr(kept[s], name) + step}) for s in schemes}
        network.config, weight = (
            _with_bonuses(start, kept | tried),
            _ZEROS_WEIGHT * (name == "zero"),
        )
        scores = data.evaluate(trained, schemes).by_scheme
        gains = [s for s in schemes if np.subtract(scores[s], best[s]) @ (1, weight) > 0]
        for scheme in gains:
            best[scheme], kept[scheme] = scores[scheme], tried[scheme]
        return gains

    for name in names:
        before = dict(kept)
        open_to = [s for s in kept if name != "zero" or _has_zeros(data, s)]
        for step in (_STEP, -_STEP):
            climbing = [scheme for scheme in open_to if kept[scheme] == before[scheme]]
            for _ in range(_MOST_STEPS):
                climbing = climbing and gaining(climbing, name, step)
    network.config = _with_bonuses(start, kept)
    data.progress.say(f"Chosen on dev: epoch {data.log.kept}")
    for scheme, bonuses in kept.items():
        chosen = ", ".join(f"{name} bonus {getattr(bonuses, name):g}" for name in names)
        data.progress.say(f"  {scheme or 'dev'}: F1 {best[scheme][0]:.2f}; {chosen}".rstrip("; "))


def _has_zeros(data: TrainingData, scheme: str | None) -> bool:
    return scheme is None or scheme not in data.documents() or data.scheme(scheme).zeros


def _with_bonuses(config: NetworkConfig, chosen: Mapping[str | None, Bonuses]) -> NetworkConfig:
    """Where no dev documents go without a scheme, the neutral one gets the mean of the others."""
    mean = Bonuses(*map(fmean, zip(*map(astuple, chosen.values()), strict=True)))
    named = {scheme: bonuses for scheme, bonuses in chosen.items() if scheme}
    return replace(
        config, bonuses=chosen.get(None, mean), scheme_bonuses=config.scheme_bonuses | named
    )
