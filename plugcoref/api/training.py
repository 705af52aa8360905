"""`train`: from annotated documents to a model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..corpus import Document
from ..data import model_file, sample_path
from ..formats import Documents, read_documents
from ..formats.inputs import read_texts
from ..history import Epoch
from ..modelfile.archive import read_archive
from ..modelfile.config import CheckpointConfig, ModelConfig
from ..pipeline.loading import LoadOptions
from ..plugins import assemble
from ..plugins.assembly import plugins_in
from ..plugins.backends import RULES, is_hook
from ..plugins.template_lists import is_template_list
from ..protocols import MentionCache
from ..training.fitting import fit_model
from ..training.plan import Sources, TrainingPlan, plan_training
from ..training.start import StartingPoint
from ..training.teaching import Teaching
from ..training.text import tell_of_training_text
from ..util.errors import PlugcorefError, warn
from ..util.files import StrPath
from ..util.progress import Progress
from ..util.registry import installed
from ..util.settings import settings_in
from .loading import load
from .model import Model
from .teacher import Teacher

Texts = Documents | Iterable[Document]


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
    teacher: Model | StrPath | None = None,
    unlabelled: Texts | Mapping[str, Texts] | None = None,
    without: str | Iterable[str] | None = None,
    callback: Callable[[Epoch], object] | None = None,
    checkpoint: StrPath | None = None,
    jobs: int = 1,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train a model.

    A plugin is an installed name, "FILE.py", "module:object", or the object itself.

    Args:
        approach: The search space and the decoder. By default, that of `init`, or "ranking".
        documents: Paths, or the `Annotated` values that `read` yields, or a dict of those by the
            name of their corpus. By default, the bundled sample.
        dev: The same, to be scored after each epoch.
        backend: What learns the scores. By default, that of `init`, or "perceptron".
        features: A plugin that adds features, or a file or list of templates to use instead.
        extractor: Replaces the approach's search space.
        perceptron: Replaces its decoder, and may be a class in cort's style.
        cost_function: Replaces its cost.
        clusterer: Replaces its clusterer.
        init: A model, or its file, to go on from.
        teacher: A model, or its file, whose labels of `unlabelled` are trained on as well.
        unlabelled: Paths of raw text or corpus files, or `Document`s, or a dict of those by the
            corpus that they join.
        without: Attributes, comparisons or @groups whose templates are left out.
        callback: Is given each `Epoch`, and may raise `StopIteration` to end the training.
        checkpoint: A file in which a network's training keeps its state, and resumes from.
        jobs: Processes that find and describe the mentions of the documents.
        progress: Whether to print progress on stderr.
        **options: The backend's settings, which `plugcoref-train -help` lists. All backends have
            `random_seed`, `language`, `singletons`, `scheme` and `parser`. Those that search a
            graph have `mentions`, `scope`, `subtopics`, `anaphoricity` and `prune`. The perceptron
            has `n_iter`, `cost_scaling` and `dropout`, and a network `encoder`, `n_iter` and more.
    """
    arguments = plugins_in(locals()) | options | {"backend": backend, "init": init}
    arguments |= {"without": without, "teacher": teacher, "unlabelled": unlabelled}
    if not (callback is None or callable(callback)):
        raise PlugcorefError("callback must be a function of an Epoch")
    model = Plan(arguments, documents, dev, progress).run(
        checkpoint=checkpoint, callback=callback, jobs=jobs
    )
    if checkpoint is not None and not os.path.exists(checkpoint):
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
    cache: MentionCache = {}
    for approach in approaches:
        for seed in seeds:
            arguments = {**options, "approach": approach, "backend": backend, "random_seed": seed}
            yield approach, seed, Plan(arguments, corpus, key, progress).run(mention_cache=cache)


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
        return bool(read_archive(path, CheckpointConfig))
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
        init, without = options.pop("init", None), options.pop("without", None)
        teaching = _teaching(options.pop("teacher", None), options.pop("unlabelled", None))
        if documents is None and teaching:
            documents = {name: () for name in teaching.texts if name} or ()
        given, start = LoadOptions.of(options), None
        if isinstance(init, Model):  # which has the plugins that its file would have to be given
            own = {r: spec for r, spec in init._given.plugins.items() if not is_template_list(spec)}
            given = LoadOptions(
                given.backend or init._given.backend, own | dict(given.plugins), given.settings
            )
            start = StartingPoint("a model in memory", init._parts.file())
        elif init is not None:
            start = StartingPoint(
                os.path.basename(init), read_archive(model_file(init), ModelConfig)
            )
        self.training = plan_training(
            given,
            sample_path("train") if documents is None else documents,
            {} if dev is None else dev,
            Progress(progress),
            without=[without] if isinstance(without, str) else list(map(str, without or ())),
            start=start,
            teaching=teaching,
        )
        self._given = _given_again(self.training, given)
        if documents is None and self.training.backend.name != RULES:
            self.training.progress.say(
                "Training on the bundled sample, which is too small for more than a trial."
            )

    def run(self, **changes: Any) -> Model:
        """`changes` are fields of `TrainingPlan`."""
        plan = replace(self.training, **changes)
        if not (isinstance(plan.jobs, int) and plan.jobs > 0):
            raise PlugcorefError("jobs must be 1 or more")
        if plan.finder and plan.settings.anaphoricity is not None:
            from ..anaphoricity.filtering import DetectorFilter

            plan = replace(plan, anaphoricity=DetectorFilter.for_training(plan))
        parts = fit_model(plan)
        tell_of_training_text(parts.config, plan.progress)
        return Model(parts, self._given)


def _teaching(teacher: Model | StrPath | None, unlabelled: Any) -> Teaching | None:
    if (teacher is None) != (unlabelled is None):
        raise PlugcorefError("teacher and unlabelled go together")
    if teacher is None:
        return None
    named = unlabelled if isinstance(unlabelled, Mapping) else {None: unlabelled}
    texts = {name: list(read_texts(own)) for name, own in named.items()}
    if isinstance(teacher, Model):
        return Teaching(Teacher("a model in memory", teacher), texts)
    return Teaching(Teacher(os.path.basename(teacher), load(teacher)), texts)


def _given_again(plan: TrainingPlan, given: LoadOptions) -> LoadOptions:
    """What `load` would need to be given, of all that `train` was."""
    plugins = {role: spec for role, spec in given.plugins.items() if role != "cost_function"}
    is_own_finder = plan.finder and plan.finder.name not in installed("mentions")
    if "mentions" in plugins and not (is_own_finder or is_hook(plugins["mentions"])):
        del plugins["mentions"]
    described = settings_in(type(plan.settings))
    unrecorded = {name for name, each in described.items() if each.at_load and not each.recorded}
    settings = {name: value for name, value in plan.given.items() if name in unrecorded}
    return LoadOptions(None if plan.backend.name == RULES else given.backend, plugins, settings)
