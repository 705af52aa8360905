"""A training that is checked as far as it can be before a document is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

from ..corpus import Annotated
from ..corpus.scheme import Scheme
from ..formats import Documents, read_documents
from ..history import Epoch
from ..pipeline.instance import AnaphoricityFilter
from ..pipeline.loading import LoadOptions
from ..plugins import Assembly, assemble
from ..plugins.assembly import warn_of_parts_left_out
from ..plugins.backends import (
    GOLD,
    RULES,
    Trainable,
    check_options,
    find_backend,
    find_finder,
    is_hook,
)
from ..plugins.template_lists import TemplateList, is_template_list
from ..protocols import MentionCache
from ..settings import GraphSettings, other_relation
from ..syntax import Conventions
from ..syntax.conventions import latest_conventions
from ..text.preparing import TextPreparer
from ..util.errors import PlugcorefError, warn
from ..util.files import StrPath
from ..util.progress import Progress
from ..util.settings import make_settings, settings_in
from .corpora import Corpora
from .partial import annotated_parts
from .start import StartingPoint
from .teaching import Teaching

Sources = Documents | Mapping[str, Documents]


@dataclass(frozen=True, kw_only=True)
class TrainingPlan:
    """What is to be trained, on what, and how."""

    backend: Trainable
    finder: Trainable | None  # None where the backend searches no graph
    settings: Any  # the backend's
    given: Mapping[str, Any]  # the settings that the user gave, of the finder too
    assembly: Assembly
    template_list: TemplateList | None
    without: Sequence[str]
    start: StartingPoint | None
    corpora: Corpora
    dev: Mapping[str, Sequence[Annotated]]
    conventions: Conventions
    progress: Progress
    checkpoint: StrPath | None = None
    callback: Callable[[Epoch], object] | None = None
    anaphoricity: AnaphoricityFilter | None = None
    mention_cache: MentionCache | None = None
    jobs: int = 1  # processes that may prepare the documents


def plan_training(
    given: LoadOptions,
    documents: Sources,
    dev: Sources,
    progress: Progress,
    *,
    without: Sequence[str] = (),
    start: StartingPoint | None = None,
    teaching: Teaching | None = None,
) -> TrainingPlan:
    plugins, options = dict(given.plugins), dict(given.settings)
    backend = start.backend(given.backend) if start else find_backend(given.backend or "perceptron")
    if "mentions" in plugins and not (backend.reads_graphs and is_hook(plugins["mentions"])):
        options["mentions"] = plugins.pop("mentions")
    plugins = start.plugins(plugins) if start else {"approach": "ranking"} | plugins
    listed = None
    if is_template_list(plugins.get("features")):
        listed = TemplateList(plugins.pop("features"))
        plugins |= {"features": listed} if listed.has_functions else {}
    chosen = {name: value for name, value in options.items() if value is not None}
    settings: Any = make_settings(
        backend.Settings, (start.settings(backend) if start else {}) | chosen
    )
    finder = find_finder(settings.mentions) if backend.reads_graphs else None
    classes = [each.Settings for each in (backend, finder) if each]
    check_options(options, classes, backend.name, at_load=False)
    assembly = assemble(plugins)
    if start:
        start.check(assembly.approach)
    warn_of_parts_left_out(assembly, getattr(backend.plugin, "plugin", backend.plugin), "backend")
    idle = [*["features"] * bool(listed), *["without"] * bool(without)]
    if finder is None:
        named = [r for r, name in assembly.names.items() if (r, name) != ("approach", "ranking")]
        for role in dict.fromkeys([*named, *idle]):
            warn(f"{role} has no effect, since the {backend.name} backend searches no graph")
    elif assembly.approach.score_arcs:
        if start:
            raise PlugcorefError(
                "the approach scores its own arcs, so it cannot go on from a model"
            )
        backend = find_backend(RULES)
        settings = make_settings(backend.Settings, chosen)
        finder = find_finder(settings.mentions)
        used = {*settings_in(backend.Settings), *settings_in(finder.Settings)}
        _warn_of_nothing_to_train(assembly, [*sorted(chosen.keys() - used), *idle])
    if finder:
        _check_graph_settings(settings, assembly, backend)
    preparer = TextPreparer(settings.parser, settings.language)
    corpora = _by_corpus(documents, preparer)
    known = start.file.config.schemes if start else {}
    if known and len(corpora) == 1:  # which goes on from one scheme, and makes that the default
        [(name, corpus)] = corpora.items()
        name = (settings.scheme or name) if "scheme" in chosen or name not in known else name
        settings, corpora = replace(settings, scheme=name), {name: corpus}
    if settings.scheme is not None and not (
        settings.scheme in {*known, *corpora} and (known or len(corpora) > 1)
    ):
        raise PlugcorefError(f"scheme must name one of several corpora: {', '.join(corpora)}")
    keys = {
        name: list(annotated_parts(corpus, "dev"))
        for name, corpus in _by_corpus(dev, preparer).items()
    }
    across = bool(finder) and settings.scope != "document"
    if teaching:
        if across:
            raise PlugcorefError("a teacher labels single documents, so the scope must be document")
        if relation := other_relation(settings):
            raise PlugcorefError(f"a teacher labels coreference, and not {relation}")
        held_out = [gold.document for key in keys.values() for gold in key]
        default = settings.scheme if settings.scheme in corpora else next(iter(corpora))
        teaching = teaching.placed(list(corpora), default)
        teaching = replace(teaching, dev=held_out, parsed=preparer.parsed, progress=progress)
    return TrainingPlan(
        backend=backend,
        finder=finder,
        settings=settings,
        given=MappingProxyType(chosen),
        assembly=assembly,
        template_list=listed,
        without=without,
        start=start,
        corpora=Corpora(corpora, across=across, teaching=teaching),
        dev={name: key for name, key in keys.items() if key},
        conventions=(start.conventions if start else latest_conventions)(settings.language),
        progress=progress,
    )


def _warn_of_nothing_to_train(assembly: Assembly, names: Iterable[str]) -> None:
    idle = "has no effect, since the approach scores its own arcs"
    for name in names:
        warn(f"{name} {idle}")
    for part in (
        "templates",
        "pair_features",
        "arc_features",
        "entity_templates",
        "entity_features",
    ):
        if getattr(assembly.approach, part):
            warn(str(assembly.mistake(f"{part} {idle}", part)))


def _check_graph_settings(settings: GraphSettings, assembly: Assembly, backend: Trainable) -> None:
    if settings.scope == "document" and settings.subtopics not in (None, "none"):
        raise PlugcorefError("subtopics go with the scope topic or corpus")
    if settings.scope != "document" and other_relation(settings):
        raise PlugcorefError(f"{settings.relation} stays within a document, so the scope must too")
    if settings.prune is not None and settings.anaphoricity is None:
        raise PlugcorefError("prune is a probability, and goes with an anaphoricity detector")
    idle = {
        h: f"the {backend.name} backend" for h in ("make_network", "loss") if h not in backend.hooks
    }
    for hook, place in (
        idle | ({"find_mentions": "gold mentions"} if settings.mentions == GOLD else {})
    ).items():
        if getattr(assembly.approach, hook):
            warn(str(assembly.mistake(f"{hook} has no effect on {place}", hook)))


def _by_corpus(given: Sources, preparer: TextPreparer) -> dict[str, Iterator[Annotated]]:
    def parsed(gold: Annotated) -> Annotated:
        document = preparer.parsed(gold.document)
        return gold if document is gold.document else gold._replace(document=document)

    named = given if isinstance(given, Mapping) else {"default": given}
    return {name: map(parsed, read_documents(documents)) for name, documents in named.items()}


def default_scheme(plan: TrainingPlan) -> Scheme:
    """That of all the corpora, once they are read, unless the user has spoken of singletons."""
    scheme, asked = plan.corpora.scheme(), plan.settings.singletons
    return scheme if asked is None else replace(scheme, singletons=asked == "keep")


def named_schemes(plan: TrainingPlan) -> dict[str, Scheme]:
    """Each corpus's if there are several, with those of the model that is gone on from."""
    known, names = plan.start.file.config.schemes if plan.start else {}, plan.corpora.names
    corpora = plan.corpora
    own = {
        n: replace(corpora.scheme(n), language=corpora.language(n))
        for n in names
        if known or names[1:]
    }
    return known | own
