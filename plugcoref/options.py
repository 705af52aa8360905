"""The settings of training and of loaded models, which the API and the commands share."""

from __future__ import annotations

import math
from argparse import ArgumentParser
from collections.abc import Mapping
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any, NamedTuple, TypedDict

from .errors import PlugcorefError

BACKENDS = ("perceptron", "neural", "llm")


class RunOptions(TypedDict, total=False):
    """What `load` can change about a trained model."""

    scope: str | None
    subtopics: str | None
    scheme: str | None
    device: str | None
    parser: str | None
    language: str | None
    encoder: str | PathLike[str] | None
    endpoint: str | None
    decoding: str | None
    sentences: int | None
    context: int | None
    tracker: int | None
    concurrency: int | None
    timeout: float | None


class TrainOptions(RunOptions, total=False):
    mentions: str | PathLike[str] | None
    singletons: str | None
    n_iter: int | None
    cost_scaling: float | None
    dropout: float | None
    random_seed: int | None
    anaphoricity: str | PathLike[str] | None
    prune: float | None
    loss: str | None
    finetune: str | int | None
    syntax: str | None
    learning_rate: float | None
    patience: int | None
    precision: str | None
    tags: str | None
    spans: str | None
    shots: int | None
    prompt: str | PathLike[str] | None
    minutes: float | None
    lora_rank: int | None
    quantize: str | None


class Option(NamedTuple):
    """`kind` is the choices, or a type with the least value allowed."""

    kind: tuple[str, ...] | type
    backends: str  # their initials
    help: str
    least: float = 0
    metavar: str | None = None


def _name(backends: str, metavar: str, help: str) -> Option:
    return Option(str, backends, help, metavar=metavar)


OPTIONS = {
    "mentions": _name("pn", "syntax|gold|learned|MODEL", "where mentions come from"),
    "singletons": Option(("keep", "drop"), "pnl", "write unlinked mentions (default: as the data)"),
    "n_iter": Option(int, "pnl", "epochs"),
    "cost_scaling": Option(float, "pn", "the factor on costs in training"),
    "dropout": Option(float, "p", "the share of templates that sit out each step of training"),
    "random_seed": Option(int, "pnl", "the same seed gives the same model (default: 23)"),
    "scope": Option(("document", "topic", "corpus"), "pn", "which documents share one graph"),
    "subtopics": Option(("none", "gold", "predicted"), "pn", "split each such group further"),
    "scheme": _name("n", "NAME", "the training corpus whose annotation predictions imitate"),
    "anaphoricity": _name("pn", "MODEL", "a detector whose score becomes a feature"),
    "prune": Option(float, "pn", "instead, link no mention that it gives a lower probability"),
    "encoder": _name("pnl", "NAME", "a Hugging Face model or folder, or an endpoint's model"),
    "loss": Option(("marginal", "hinge"), "n", "(default: marginal with a built-in decoder)"),
    "finetune": _name("n", "N|all", "also train the encoder's top N layers, or all of it"),
    "syntax": Option(("use", "ignore"), "pn", "whether the network reads the input's syntax"),
    "learning_rate": Option(float, "pnl", "for the network"),
    "patience": Option(int, "pn", "stop after N epochs with no gain on -dev (default: 5)", 1),
    "device": _name("pnl", "NAME", "cpu, cuda or cuda:N (default: a GPU if there is one)"),
    "precision": Option(("fp32", "bf16", "fp16"), "pnl", "(default: mixed on a GPU)"),
    "parser": _name("pnl", "NAME", "for raw text: a spaCy pipeline, or stanza:LANGUAGE"),
    "language": _name("pnl", "CODE", "for raw text with no parser: its language (default: en)"),
    "endpoint": _name("l", "URL", "an OpenAI-compatible server; it is not kept in the model"),
    "decoding": Option(("constrained", "free"), "l", "for a local model (default: constrained)"),
    "sentences": Option(int, "l", "sentences a prompt, or 0 for the whole document (default: 4)"),
    "context": Option(int, "l", "words of annotated context (default: 250)"),
    "tracker": Option(int, "l", "earlier entities that a prompt lists (default: 30)"),
    "concurrency": Option(int, "l", "documents at an endpoint at once (default: 4)", 1),
    "timeout": Option(float, "l", "seconds to wait for an endpoint (default: 120)", 0.001),
    "tags": Option(("xml", "crac"), "l", "how entities are written (default: xml)"),
    "spans": Option(("full", "heads"), "l", "tag whole mentions or their heads (default: full)"),
    "shots": Option(int, "l", "examples from the training data in each prompt (default: 0)"),
    "prompt": _name("l", "FILE", "a Jinja2 template in place of the built-in one"),
    "minutes": Option(float, "l", "stop fine-tuning after this long", 0.001),
    "lora_rank": Option(int, "l", "(default: 16)", 1),
    "quantize": Option(("none", "4bit"), "l", "load the base model in 4 bits, on CUDA"),
}
# Of one machine or run. A model file has no say in them: it names no code and no host.
LOCAL_OPTIONS = ("device", "precision", "endpoint", "parser", "concurrency", "timeout")
RUN_OPTIONS = tuple(RunOptions.__annotations__)


def checked(given: Mapping[str, Any], allowed: tuple[str, ...], backend: str) -> dict[str, Any]:
    """The options that are set, once each is known to fit its kind and the backend."""
    options = {}
    for name, value in given.items():
        if name not in allowed:
            close = get_close_matches(name, allowed, n=1)
            raise PlugcorefError(f"unknown option {name!r}" + "".join(f"; try {c}" for c in close))
        if value is None:
            continue
        kind, backends, _, least, _ = OPTIONS[name]
        if backend in BACKENDS and backend[0] not in backends:
            raise PlugcorefError(f"{name} does not apply to the {backend} backend")
        if isinstance(kind, tuple):
            if value not in kind:
                raise PlugcorefError(f"{name} is {value!r}, and must be {' or '.join(kind)}")
        elif kind is str:
            value = fspath(value) if isinstance(value, PathLike) else str(value)
        elif not isinstance(value, int if kind is int else int | float) or not (
            least <= value < (2**32 if kind is int else math.inf)
        ):
            what = "a whole number" if kind is int else "a number"
            raise PlugcorefError(f"{name} is {value!r}, and must be {what}, {least:g} or more")
        options[name] = value
    return options


def add_options(parser: ArgumentParser, names: tuple[str, ...]) -> None:
    for name in names:
        kind, backends, help, _, metavar = OPTIONS[name]
        help = {"p": "perceptron: ", "n": "neural: ", "l": "llm: "}.get(backends, "") + help
        if isinstance(kind, tuple):
            parser.add_argument(f"-{name}", choices=kind, help=help)
        else:
            metavar = metavar or ("N" if kind is int else "X")
            parser.add_argument(f"-{name}", type=kind, metavar=metavar, help=help)
