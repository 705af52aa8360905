"""The perceptron's settings."""

from __future__ import annotations

from dataclasses import dataclass

from ...settings import GraphSettings
from ...util.settings import setting


@dataclass(frozen=True, kw_only=True)
class PerceptronSettings(GraphSettings):
    """An approach's `perceptron_defaults` replace the defaults of these three."""

    n_iter: int = setting(7, "epochs", least=1)
    cost_scaling: float = setting(30.0, "the factor on costs in training")
    dropout: float = setting(0.35, "the share of templates that sit out each step", most=0.999)
