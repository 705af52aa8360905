"""`compare`: train several systems with several seeds, and score them on the same documents."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..api.training import Plan
from ..batch.records import from_record
from ..corpus import Annotated
from ..corpus.annotation import edited_entity, shares_ids
from ..evaluation import Protocol, score
from ..evaluation.scores import macro_scores
from ..formats import Documents, read_documents
from ..history import Epoch, History
from ..settings import other_relation
from ..training.plan import Sources
from ..util.errors import PlugcorefError, either, warn
from ..util.overwriting import check_input
from ..util.progress import Progress
from ..util.provenance import paths_in
from .comparison import Comparison
from .finished import RunCache
from .running import Job, RunResult, outcomes
from .splits import Corpus, Data, described
from .system import Run, System
from .variants import Variant, variants

_SCORING = ("match", "singletons", "zeros", "scope")


def compare(
    approaches: object = None,
    documents: Sources | None = None,
    *,
    dev: Sources | None = None,
    test: Sources | None = None,
    folds: int | None = None,
    vary: Mapping[str, Any] | None = None,
    seeds: Iterable[int] = (1, 2, 3),
    scoring: Mapping[str, str] | None = None,
    jobs: int = 1,
    rerun: bool = False,
    progress: bool = False,
    **options: Any,
) -> Comparison:
    """Train each approach with each combination of the values in `vary`, and with each seed.

    `options` and the keys of `vary` are arguments of `train`, and a value of None leaves one as it
    is. Approaches and values may be dicts, which name them. The first system is the baseline.
    Systems are scored on `dev`, or by cross-validation with `folds`. With `test`, that chooses each
    approach's best, and the result is of those on `test`. `scoring` has keywords of `score`.
    Several sets, in a dict by their names, are scored one by one and macro-averaged.
    Finished runs are taken from the cache, unless `rerun` is set.

    >>> import plugcoref
    >>> from plugcoref.data import sample_path
    >>> list(plugcoref.compare("ranking", sample_path("train"), folds=2, vary={"n_iter": [1, 2]}))
    ['n_iter=1', 'n_iter=2']
    """
    systems = variants(approaches, vary or {}, options)
    seeds, scoring = list(dict.fromkeys(seeds)), dict(scoring or {})
    _check(seeds, scoring, jobs, dev is not None or folds is not None)
    experiment = _Experiment(seeds, scoring, jobs, rerun, Progress(progress))
    keys = experiment.read("dev", dev), experiment.read("test", test)
    for system in systems:
        experiment.add(system, system.arguments.get("documents", documents), *keys, folds)
    data = experiment.data[0]
    if folds:
        if len(experiment.data) > 1:
            raise PlugcorefError("the training documents cannot be varied under cross-validation")
        on = f"{folds}-fold cross-validation on {described(data.documents)}"
        selection = experiment.compared(systems, data.documents, range(folds), f"Scored by {on}.")
    else:
        on = described(data.dev)
        selection = experiment.compared(systems, data.dev, [None], experiment.setting(data.dev))
    if not data.test:
        return selection
    chosen, choice = _chosen(systems, selection), f" Settings were chosen by the scores of {on}."
    result = experiment.compared(chosen, data.test, [None], experiment.setting(data.test) + choice)
    result.selection = selection
    return result


def _check(seeds: Sequence[int], scoring: Mapping[str, str], jobs: int, has_key: bool) -> None:
    if not has_key:
        raise PlugcorefError("a comparison needs dev documents or folds to compare on")
    if not seeds or jobs < 1:
        raise PlugcorefError("a comparison needs one or more seeds, and one or more jobs")
    for name in scoring.keys() - set(_SCORING):
        raise PlugcorefError(f"scoring has {name!r}, and takes {either(_SCORING)}")
    Protocol(**scoring)  # type: ignore[arg-type]  # which refuses a wrong value


def _read(name: str, documents: Documents | None) -> Corpus:
    corpus = [] if documents is None else list(read_documents(documents))
    if documents is not None and not corpus:
        raise PlugcorefError(f"there are no {name} documents")
    return corpus


def _chosen(systems: Sequence[Variant], selection: Comparison) -> list[Variant]:
    """Each approach's best. The best of one approach alone is set against its first system."""
    by_approach: dict[str, list[Variant]] = {}
    for system in systems:
        by_approach.setdefault(system.approach, []).append(system)
    best = [max(own, key=lambda s: selection[s.name].conll) for own in by_approach.values()]
    return [systems[0], *best] if len(best) == 1 and best[0] is not systems[0] else best


@dataclass
class _Experiment:
    seeds: Sequence[int]
    scoring: Mapping[str, Any]
    jobs: int
    rerun: bool
    progress: Progress
    data: list[Data] = field(default_factory=list)
    _sources: list[int] = field(default_factory=list)  # the id() of what each was read from
    _datasets: dict[int, str] = field(default_factory=dict)  # by the id() of a scored document
    _first_jobs: dict[str, Job] = field(default_factory=dict)
    _outcomes: dict[tuple[str, int, int | None], RunResult] = field(default_factory=dict)

    def read(self, role: str, source: Sources | None) -> Corpus:
        named: Mapping[str, Documents | None] = (
            source if isinstance(source, Mapping) else {"": source}
        )
        key: list[Annotated] = []
        for name, documents in named.items():
            key += (corpus := _read(role, documents))
            self._datasets |= {id(gold): name for gold in corpus}
        return key

    def add(
        self, system: Variant, source: Sources | None, dev: Corpus, test: Corpus, folds: int | None
    ) -> None:
        """A mistake in the last system should not wait for the others to be trained."""
        if source is None:
            raise PlugcorefError("a comparison needs documents to train on")
        arguments = {name: value for name, value in system.arguments.items() if name != "documents"}
        for seed in self.seeds:
            plan = Plan({**arguments, "random_seed": seed}, (), None)
            if relation := other_relation(plan.training.settings):
                raise PlugcorefError(
                    f"a comparison is of coreference; plugcoref-score judges {relation}"
                )
        if id(source) not in self._sources:
            named = source if isinstance(source, Mapping) else {"default": source}
            corpora = {name: _read("training", corpus) for name, corpus in named.items()}
            self._sources.append(id(source))
            datasets = [self._datasets[id(gold)] for gold in (*dev, *test)]
            self.data.append(Data(corpora, dev, test, folds, datasets))
            self.data[-1].warn_of_leaks()
        number = self._sources.index(id(source))
        self._first_jobs[system.name] = Job(system.name, arguments, number, None)

    def setting(self, key: Corpus) -> str:
        training = f"Trained on {described(self.data[0].documents)}. " * (len(self.data) == 1)
        count = len(self.data[0].by_dataset(key))
        average = f", as the macro average of {count} sets" * (count > 1)
        return f"{training}Scored on {described(key)}{average}."

    def compared(
        self, systems: Sequence[Variant], key: Corpus, folds: Sequence[int | None], setting: str
    ) -> Comparison:
        # Each system gets its first run early, which is where its mistakes show.
        wanted = [(s.name, seed, fold) for seed in self.seeds for fold in folds for s in systems]
        self._complete([run for run in wanted if run not in self._outcomes])
        rows = {
            s.name: System(s.name, [self._run(s.name, n, key, folds) for n in self.seeds], s.varied)
            for s in systems
        }
        comparison = Comparison(rows)
        comparison.key, comparison._setting = key, setting
        comparison.datasets = self.data[0].by_dataset(key)
        return comparison

    def _complete(self, wanted: Sequence[tuple[str, int, int | None]]) -> None:
        waiting = []
        for run in wanted:
            job = self._first_jobs[run[0]]
            job = job._replace(arguments={**job.arguments, "random_seed": run[1]}, fold=run[2])
            run_cache = RunCache(job, self.data[job.data])
            if outcome := None if self.rerun else run_cache.take():
                self._keep(run, outcome)
            else:
                waiting.append((run, job, run_cache))
        if reused := len(wanted) - len(waiting):
            self.progress.say(f"Reusing {reused} finished runs of {len(wanted)}")
        finished = outcomes([job for _, job, _ in waiting], self.data, self.jobs)
        for count, (at, outcome) in enumerate(finished, 1):
            (name, seed, fold), _, run_cache = waiting[at]
            run_cache.put(outcome)
            self._keep((name, seed, fold), outcome)
            where = "" if fold is None else f", fold {fold + 1}"
            took = f"trained in {outcome.seconds:.1f} CPU s"
            self.progress.say(f"Run {count}/{len(waiting)}: {name}, seed {seed}{where}, {took}")

    def _keep(self, run: tuple[str, int, int | None], outcome: RunResult) -> None:
        for path in paths_in(outcome.code):
            check_input(path)
        said = {note for other in self._outcomes.values() for note in other.warnings}
        for note in outcome.warnings:
            if note not in said:
                warn(note)
        self._outcomes[run] = outcome

    def _run(self, name: str, seed: int, key: Corpus, folds: Sequence[int | None]) -> Run:
        data, results = self.data[self._first_jobs[name].data], dict[int, Annotated]()
        parts = [self._outcomes[name, seed, fold] for fold in folds]
        for fold, outcome in zip(folds, parts, strict=True):
            for gold, record in zip(data.split(fold).predicted, outcome.records, strict=True):
                results[id(gold)] = _apart(from_record(gold.document, record), fold)
        response = [results[id(gold)] for gold in key]
        histories = [History(Epoch(**epoch) for epoch in outcome.history) for outcome in parts]
        seconds = min(outcome.seconds for outcome in parts)
        scores = macro_scores(
            {
                name: score(own, [results[id(gold)] for gold in own], **self.scoring)
                for name, own in data.by_dataset(key).items()
            }
        )
        return Run(scores, seed, response, histories, seconds)


def _apart(result: Annotated, fold: int | None) -> Annotated:
    """Entities that span documents must not span folds just because their ids are alike."""
    document, annotation = result
    if fold is None or not shares_ids(annotation):
        return result
    entities = tuple(
        edited_entity(entity, id=f"f{fold}{entity.id}") for entity in annotation.entities
    )
    return Annotated(document, replace(annotation, entities=entities))
