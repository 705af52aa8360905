"""One run of training, from the user's options to a resolver and its configuration."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from .._version import __version__
from ..corpus import Annotated
from ..errors import PlugcorefError, warn
from ..files import StrPath
from ..formats import Documents, read_documents
from ..plugins import Assembly, assemble
from ..plugins.assembly import find_plugin, warn_of_parts_left_out
from ..plugins.template_lists import TemplateList, is_template_list
from ..progress import Progress
from ..registry import canonical
from ..settings import make_settings, recorded_settings
from ..syntax import Conventions
from ..syntax.conventions import latest_conventions
from ..text.preparing import TEXT_RULES, TextPreparer
from .choosing import RULES, check_options, find_backend, find_finder, is_hook, reads_graphs
from .corpora import Corpora
from .history import Recorder
from .settings import GraphSettings
from .stages import Backend, Fitted, Marker, Remembered
from .start import Start
from .stored import conventions_config

Sources = Documents | Mapping[str, Documents]


@dataclass(frozen=True, kw_only=True)
class Training:
    """What a backend's or a finder's `fit` is given."""

    backend: Backend
    backend_name: str
    settings: Any  # the backend's
    options: Mapping[str, Any]  # the settings that the user gave, of the finder too
    assembly: Assembly
    template_list: TemplateList | None
    corpora: Corpora
    dev: Mapping[str, Sequence[Annotated]]
    conventions: Conventions
    progress: Progress
    checkpoint: StrPath | None = None
    marker: Marker | None = None
    remembered: Remembered | None = None
    without: Sequence[str] = ()
    start: Start | None = None
    recorder: Recorder = field(default_factory=Recorder)
    jobs: int = 1  # processes that may prepare the documents

    def warn_unused(self, names: Iterable[str], reason: str) -> None:
        """For settings that the backend has, but that this run gives nothing to do."""
        for name in names:
            if name in self.options:
                warn(f"{name} has no effect, since {reason}")


def plan_training(
    plugins: Mapping[str, Any],
    backend_spec: object,
    options: Mapping[str, Any],
    documents: Sources,
    dev: Sources,
    progress: Progress,
    *,
    without: Sequence[str] = (),
    start: Start | None = None,
) -> Training:
    """Everything is checked here that can be before a document is read. `plugins` are by role."""
    plugins, options = dict(plugins), dict(options)
    backend, name = find_backend(backend_spec), canonical(backend_spec)
    inherited = start.settings(backend) if start else {}
    if reads_graphs(backend) and is_hook(options.get("mentions")):
        plugins["mentions"] = options.pop("mentions")
    plugins = start.plugins(plugins) if start else plugins
    listed = None
    if is_template_list(plugins.get("features")):
        listed = TemplateList(plugins.pop("features"))
        plugins |= {"features": listed} if listed.has_functions else {}
    given = {key: value for key, value in options.items() if value is not None}
    settings: Any = make_settings(backend.Settings, inherited | given)
    classes = [backend.Settings]
    if reads_graphs(backend):
        _check_graph_settings(settings)
        classes.append(find_finder(settings.mentions).Settings)
    check_options(options, classes, name, at_load=False)
    assembly = assemble(plugins)
    if start:
        start.check(assembly.approach)
    warn_of_parts_left_out(assembly, find_plugin(backend_spec, "backends"), "backend")
    if not reads_graphs(backend):
        named = [
            role
            for role, plugin in assembly.names.items()
            if (role, plugin) != ("approach", "ranking")
        ]
        for role in dict.fromkeys(
            [*named, *["features"] * bool(listed), *["without"] * bool(without)]
        ):
            warn(f"{role} has no effect, since the {name} backend searches no graph")
    elif assembly.approach.score_arcs and name != RULES:
        if start:
            raise PlugcorefError(
                "the approach scores its own arcs, so it cannot go on from a model"
            )
        backend, name = find_backend(RULES), RULES
        settings = make_settings(backend.Settings, given)
    for hook in ("make_network", "loss") if reads_graphs(backend) else ():
        if getattr(assembly.approach, hook) and hook not in getattr(backend, "hooks", ()):
            warn(str(assembly.mistake(f"{hook} has no effect on the {name} backend", hook)))
    preparer = TextPreparer(settings.parser, settings.language)
    return Training(
        backend=backend,
        backend_name=name,
        settings=settings,
        options=MappingProxyType(given),
        assembly=assembly,
        template_list=listed,
        corpora=Corpora(_by_corpus(documents, preparer)),
        dev={key: list(corpus) for key, corpus in _by_corpus(dev, preparer).items()},
        conventions=(start.conventions if start else latest_conventions)(settings.language),
        progress=progress,
        without=without,
        start=start,
    )


def run_training(training: Training, fit: Callable[[Training], Fitted] | None = None) -> Fitted:
    """The result's `config` is the whole model's. `fit` is by default the backend's."""
    if training.jobs > 1 and not getattr(training.backend, "takes_jobs", False):
        warn(f"jobs has no effect on the {training.backend_name} backend")
    resolver, settings, config = (fit or training.backend.fit)(training)
    header = {"plugcoref_version": __version__, "backend": training.backend_name}
    rules = {"scope": "document", "text_rules": TEXT_RULES}
    reading = conventions_config(training.conventions.narrowed(()))
    whole = header | rules | reading | recorded_settings(settings) | dict(config)
    origin = {
        "training_files": training.corpora.files,
        "without": list(training.without),
        "init": training.start and training.start.origin(),
        "history": training.recorder.epochs,
    }
    return Fitted(resolver, settings, whole | {k: v for k, v in origin.items() if v})


def _check_graph_settings(settings: GraphSettings) -> None:
    if settings.scope == "document" and settings.subtopics not in (None, "none"):
        raise PlugcorefError("subtopics go with the scope topic or corpus")
    if settings.prune is not None and settings.anaphoricity is None:
        raise PlugcorefError("prune is a probability, and goes with an anaphoricity detector")


def _by_corpus(given: Sources, preparer: TextPreparer) -> dict[str, Iterator[Annotated]]:
    def parsed(gold: Annotated) -> Annotated:
        document = preparer.parsed(gold.document)
        return gold if document is gold.document else gold._replace(document=document)

    named = given if isinstance(given, Mapping) else {"default": given}
    return {name: map(parsed, read_documents(documents)) for name, documents in named.items()}
