"""`train`: from annotated documents to a model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data import model_file, sample_path
from ..errors import PlugcorefError, warn
from ..files import StrPath
from ..formats import Documents, read_documents
from ..pipeline.archive import read_archive
from ..pipeline.choosing import RULES, is_hook
from ..pipeline.history import Epoch, Recorder
from ..pipeline.stages import Remembered
from ..pipeline.start import Start
from ..pipeline.stored import Stored
from ..pipeline.training import Sources, Training, plan_training, run_training
from ..pipeline.training_text import tell_of_training_text
from ..plugins import ROLES, assemble
from ..plugins.template_lists import is_template_list
from ..progress import Progress
from ..settings import settings_in
from .model import Model, stored_of
from .pickling import Opening


def train(
    approach: object = None,
    documents: Sources | None = None,
    *,
    dev: Sources | None = None,
    backend: object = None,
    features: object = None,
    extractor: object = None,
    perceptron: object = None,
    cost_function: object = None,
    clusterer: object = None,
    init: Model | StrPath | None = None,
    without: str | Iterable[str] | None = None,
    callback: Callable[[Epoch], object] | None = None,
    checkpoint: StrPath | None = None,
    jobs: int = 1,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train a model. The arguments and `options` are the flags of `plugcoref-train`.

    `approach` and `backend` are by default those of `init`, the model to go on from, or else
    `ranking` and `perceptron`. They, `mentions` and the other plugins may also be objects, and
    `features` a list of templates. `documents` and `dev` are paths or the `Annotated` values that
    `read` yields, or a dict of those by the name of their corpus. With no documents, the bundled
    sample is used. `callback` is given each `Epoch`, and may raise `StopIteration` to end the
    training. A network's training keeps its state in the file `checkpoint`, and resumes from it.
    `jobs` processes find and describe the mentions of the documents.
    """
    plugins = {
        "approach": approach,
        "extractor": extractor,
        "perceptron": perceptron,
        "cost_function": cost_function,
        "clusterer": clusterer,
        "features": features,
    }
    arguments = {**plugins, **options, "backend": backend, "init": init, "without": without}
    if not (callback is None or callable(callback)):
        raise PlugcorefError("callback must be a function of an Epoch")
    model = Plan(arguments, documents, dev, progress).run(
        checkpoint=checkpoint, recorder=Recorder(callback), jobs=jobs
    )
    if checkpoint is not None and "network" not in model.config:
        warn("checkpoint has no effect, since no network is trained")
    if callback and not model.history:
        warn("callback has no effect, since the training has no epochs")
    return model


def train_many(
    approaches: Sequence[object],
    seeds: Sequence[int],
    documents: Documents | None = None,
    *,
    dev: Documents | None = None,
    backend: object = None,
    progress: bool = False,
    **options: Any,
) -> Iterator[tuple[object, int, Model]]:
    """As `train`, for each approach with each seed. The documents are read and analysed once."""
    for approach in approaches:
        assemble({"approach": approach})  # a mistake in the last should not wait for the others
    if options.get("random_seed") is not None:
        warn("random_seed has no effect, since the seeds are given")
    corpus = list(read_documents(sample_path("train") if documents is None else documents))
    key = None if dev is None else list(read_documents(dev))
    remembered: Remembered = {}
    for approach in approaches:
        for seed in seeds:
            arguments = {**options, "approach": approach, "backend": backend, "random_seed": seed}
            yield approach, seed, Plan(arguments, corpus, key, progress).run(remembered=remembered)


def train_to_file(path: StrPath, **arguments: Any) -> Model | None:
    """As the command does it, with a checkpoint beside the model. One process writes it."""
    is_first = os.environ.get("RANK", "0") == "0"  # of the processes that accelerate launches
    data = arguments.pop("documents", None), arguments.pop("dev", None)
    checkpoint = Path(f"{path}.checkpoint")
    jobs = arguments.pop("jobs", 1)
    model = Plan(arguments, *data, is_first).run(checkpoint=checkpoint, jobs=jobs)
    if not is_first:
        return None
    model.save(path)
    if _is_checkpoint(checkpoint):
        checkpoint.unlink()
    return model


def _is_checkpoint(path: Path) -> bool:
    try:
        return read_archive(path)[0].get("backend") == "checkpoint"
    except PlugcorefError:
        return False


class Plan:
    """A training that is checked as far as it can be without its documents.

    `arguments` are those of `train` that say what the model is to be.
    """

    def __init__(
        self,
        arguments: Mapping[str, Any],
        documents: Sources | None,
        dev: Sources | None,
        progress: bool = False,
    ) -> None:
        options = dict(arguments)
        plugins = {role: options.pop(role, None) for role in ROLES if role != "mentions"}
        backend, init, without = (options.pop(n, None) for n in ("backend", "init", "without"))
        if isinstance(init, Model):  # which has the plugins that its file would have to be given
            given = {role: spec for role, spec in plugins.items() if spec is not None}
            own = init._opening.plugins.items()
            plugins |= {r: spec for r, spec in own if not is_template_list(spec)} | given
            backend = backend or init._opening.backend
        start = None if init is None else _start(init)
        if start is None and plugins["approach"] is None:
            plugins["approach"] = "ranking"
        backend = start.backend(backend) if start else backend or "perceptron"
        self.training = plan_training(
            plugins,
            backend,
            options,
            sample_path("train") if documents is None else documents,
            {} if dev is None else dev,
            Progress(progress),
            without=[without] if isinstance(without, str) else list(map(str, without or ())),
            start=start,
        )
        self._opening = _opening(self.training, plugins, backend, options)
        if documents is None and self.training.backend_name != RULES:
            self.training.progress.say(
                "Training on the bundled sample, which is too small for more than a trial."
            )

    def run(self, **changes: Any) -> Model:
        """`changes` are fields of `Training`."""
        training = replace(self.training, **changes)
        if not (isinstance(training.jobs, int) and training.jobs > 0):
            raise PlugcorefError("jobs must be 1 or more")
        if getattr(training.settings, "anaphoricity", None) is not None:
            from ..anaphoricity.marking import DetectorMarker

            training = replace(training, marker=DetectorMarker.for_training(training))
        fitted = run_training(training)
        tell_of_training_text(fitted.config, training.progress)
        return Model(*fitted, self._opening)


def _start(init: Model | StrPath) -> Start:
    if isinstance(init, Model):
        return Start("a model in memory", stored_of(init))
    return Start(os.path.basename(init), Stored(*read_archive(model_file(init))))


def _opening(
    training: Training, plugins: Mapping[str, object], backend: object, options: Mapping[str, Any]
) -> Opening:
    """What `load` would need to be given again, of all that `train` was."""
    kept = {role: plugin for role, plugin in plugins.items() if role != "cost_function"}
    if is_hook(options.get("mentions")):
        kept["mentions"] = options["mentions"]
    described = settings_in(type(training.settings))
    unrecorded = {
        name for name, setting in described.items() if setting.at_load and not setting.recorded
    }
    options = {name: value for name, value in training.options.items() if name in unrecorded}
    return Opening(None if training.backend_name == RULES else backend, kept, options)
