"""Gathers the templates of a new model, and points out those that cannot be what was meant."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from ..cort.names import feature_name, function_feature_name
from ..features import FeatureSet
from ..features.ablation import without
from ..features.entity_program import EntityProgram, expand_entity_templates
from ..features.statistics import FeatureStatistics
from ..features.templates import (
    MAX_ATOMS,
    OUTCOMES,
    Atom,
    Names,
    default_templates,
    expand,
    expand_numbered,
    parse,
)
from ..graph import MentionGraph
from ..graph.graph import column_of
from ..mentions import ATTRIBUTES
from ..mentions.closed_values import CLOSED_VALUES, LOWER_CASE
from ..plugins import Assembly
from ..plugins.sources import line_with
from ..plugins.template_lists import TemplateList
from ..util.errors import PlugcorefError, either, quote, warn
from .plan import TrainingPlan
from .start import StartingPoint


def choose_features(
    plan: TrainingPlan, defaults: str, statistics: FeatureStatistics
) -> tuple[FeatureSet, list[str]]:
    """And the entity templates. `defaults` names the backend's file of templates."""
    approach, start = plan.assembly.approach, plan.start
    attributes = {*ATTRIBUTES, *approach.mention_features}
    names = Names(attributes, list(statistics.arc_features), statistics.vectors, feature_name)
    if plan.template_list:
        templates = _with_shared(plan, _listed(plan.template_list, names, statistics))
    elif start:
        templates = list(start.pipeline.features.templates)
        if start.file.config.backend.settings.get("scope") == "document" != plan.settings.scope:
            warn(f"{start.name} keeps its templates, and has none of those that compare documents")
    else:
        across = default_templates("cross_document") * (plan.settings.scope != "document")
        templates = _with_shared(plan, default_templates(defaults) + across)
    added = expand(approach.templates, names)
    for text in added:
        _check(text, names, statistics, plan.assembly.mistake)
    of_entities = _entity_templates(plan.assembly, names)
    used = set(re.findall(r"\w+", " ".join([*templates, *added, *of_entities])))
    unused = [n for n in [*approach.mention_features, *statistics.arc_features] if n not in used]
    templates += added + expand(unused, replace(names, rename=str))
    if start and plan.settings.anaphoricity and "anaphoricity" not in used:
        templates = _with_shared(plan, templates)
    if unwanted := [_own_name(name, names) for name in plan.without]:
        templates, of_entities = without(unwanted, templates, of_entities, names)
    words = set(" ".join(of_entities).split())
    if not start:
        return statistics.feature_set(templates, words), of_entities
    features = statistics.feature_set(list(dict.fromkeys(templates)), words)
    return _continued(start, features), of_entities


def _with_shared(plan: TrainingPlan, templates: list[str]) -> list[str]:
    """With those that any list needs for an anaphoricity detector, or for labels."""
    settings = plan.settings
    if settings.anaphoricity is not None and settings.prune is None:
        templates += default_templates("anaphoricity")
    if plan.assembly.approach.labels:  # pairs have no dummy arc, so its features go on links
        templates += [text.removeprefix("new ") for text in templates if text.startswith("new ")]
    return templates


def _own_name(name: str, names: Names) -> str:
    """A function's dotted path stands for its feature."""
    own = function_feature_name(name)
    return own if own in names.arc_features or own in names.attributes else name


def _continued(start: StartingPoint, features: FeatureSet) -> FeatureSet:
    """Values must mean what they meant to the weights."""
    knots = {**features.knots, **start.pipeline.features.knots}
    if start.pipeline.features.as_text and features.mention_features:
        knots = {name: each for name, each in knots.items() if name.startswith("arc(")}
        return replace(features, knots=knots, as_text=True)
    return replace(features, knots=knots)


def _entity_templates(assembly: Assembly, names: Names) -> list[str]:
    """An entity feature that no template reads stands alone, and with the anaphor's type."""
    approach = assembly.approach
    templates = expand_entity_templates(approach.entity_templates)
    words = " ".join(templates).split()
    if (words or approach.entity_features) and not approach.build_entities:
        part = "entity_templates" if words else "entity_features"
        raise assembly.mistake(f"{part} have no effect without build_entities", part)
    for word in words:
        try:
            EntityProgram([word], names, approach.entity_features)
        except PlugcorefError as error:
            raise assembly.mistake(error.cause, word) from None
    unused = (name for name in approach.entity_features if name not in words)
    return templates + [text for name in unused for text in (name, f"{name} ana.fine_type")]


def _listed(listed: TemplateList, names: Names, statistics: FeatureStatistics) -> list[str]:
    numbered = list(expand_numbered(listed.lines, names))
    if not numbered:
        raise listed.error(f"the {'file' if listed.path else 'list'} has no feature templates")
    for number, text in numbered:
        _check(text, names, statistics, partial(_in_list, listed, number))
    return [text for _, text in numbered]


def _in_list(listed: TemplateList, number: int, cause: str, word: str) -> PlugcorefError:
    return listed.error(cause, number)


def _check(
    text: str,
    names: Names,
    statistics: FeatureStatistics,
    error_at: Callable[[str, str], PlugcorefError],
) -> None:
    """`error_at` makes an error of a cause, and of the word by which its line can be found."""
    try:
        template = parse(text, names)
    except PlugcorefError as error:
        words = (word for word in text.split() if not _parses(word, names))
        raise error_at(error.cause, re.split(r"[.(]", next(words, text))[-1].rstrip(")")) from None
    if sum(map(statistics.is_number, template.atoms)) > MAX_ATOMS:
        raise error_at(f"feature template {quote(text, 80)}: over {MAX_ATOMS} numbers", text)
    for atom in template.atoms:
        if atom.kind in ("ana", "ante") and atom.left in statistics.vectors:
            cause = (
                f"{atom.text} makes a category of a vector; did you mean similarity({atom.left})?"
            )
            raise error_at(cause, atom.text)
    for atom, values in sorted(template.conditions):
        if atom.kind in ("arc", "similarity") and statistics.is_number(atom):
            raise error_at(f"{atom.text} is a number, and takes no condition", atom.text)
        for value in values if atom.kind not in OUTCOMES else ():
            _check_condition(atom, value, statistics, error_at)


def _parses(word: str, names: Names) -> bool:
    try:
        return bool(parse(word, names))
    except PlugcorefError:
        return False


def _check_condition(
    atom: Atom,
    value: str,
    statistics: FeatureStatistics,
    error_at: Callable[[str, str], PlugcorefError],
) -> None:
    """The empty value is that of a mention which lacks the attribute."""
    condition, possible = f"{atom.text}={value}", CLOSED_VALUES.get(atom.left)
    if atom.kind == "arc" or atom.left in statistics.types:
        seen = statistics.categories_of(atom) - {"", "None"}
        possible = frozenset(("True", "False")) if seen and seen <= {"True", "False"} else None
        if value and not possible and value not in seen:
            warn(str(error_at(f"{condition} holds nowhere in the training data", value)))
    elif atom.left in LOWER_CASE and value != value.lower():
        raise error_at(f"{condition} can never hold: its values are in lower case", value)
    if value and possible and value not in possible:
        close = get_close_matches(value, possible, n=1)
        hint = f"did you mean {close[0]}?" if close else f"it is {either(sorted(possible))}"
        raise error_at(f"{condition} can never hold; {hint}", value)


class ConditionWatch:
    """Notices a condition on an attribute of many values that no training mention meets."""

    def __init__(self, plan: TrainingPlan, features: FeatureSet) -> None:
        self._assembly, listed = plan.assembly, plan.template_list
        self._path = listed.path if listed else None
        self._unmet = {
            (atom.left, value)
            for template in features.parsed.values()
            for atom, values in template.conditions
            for value in values
            if atom.kind in ("ana", "ante") and value
            if atom.left not in (*CLOSED_VALUES, *features.mention_features)
            if atom.left not in LOWER_CASE or value == value.lower()
        }

    def see(self, graph: MentionGraph) -> None:
        for name in {name for name, _ in self._unmet}:
            self._unmet -= {(name, f"{value}") for value in column_of(graph, name)}

    def report(self) -> None:
        files = [*self._assembly.files.values(), self._path]
        for name, value in sorted(self._unmet):
            cause = f"no training mention has the {name} {value!r}, which a template asks for"
            warn(str(PlugcorefError(cause, *line_with(value, files))))
