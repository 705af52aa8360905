"""Trains with the perceptron backend."""

from __future__ import annotations

import time

from ..errors import PlugcorefError
from ..models.graph_model import GraphModel
from ..models.graphs import Finder, Found
from ..perceptron.scorer import HASH_BITS
from ..perceptron.trainer import Trainer
from .dev import Dev, choose_other_thresholds
from .job import Job

DEFAULTS = {"n_iter": 7, "cost_scaling": 30.0, "dropout": 0.35}


def train_perceptron(job: Job, finder: Finder, training_finder: Finder) -> GraphModel:
    for name, value in (DEFAULTS | dict(job.approach.perceptron_defaults)).items():
        job.default(name, value)
    config = job.config
    if config["n_iter"] < 1:
        raise PlugcorefError("n_iter must be 1 or more")
    if not 0 <= config["dropout"] < 1:
        raise PlugcorefError("dropout must be 0 or more, and under 1")
    config |= {"hash_bits": HASH_BITS, "score_scale": max(config["cost_scaling"], 10) / 2}
    entities = job.entity_scorer()
    trainer = Trainer(
        job.approach,
        config["templates"],
        cost_scaling=config["cost_scaling"],
        dropout=config["dropout"],
        seed=config["random_seed"],
        entities=entities,
    )
    for corpus in job.corpora.values():
        for group in job.progress.bar(job.groups(corpus), "Reading"):
            found: list[Found] = [training_finder.find(job.task(gold), None) for gold in group]
            trainer.add(job.example(group, job.graph(group, found)))
    job.summarise()
    dev = Dev(job, fixed=True)
    for epoch in range(1, config["n_iter"] + 1):
        title, started = f"Epoch {epoch}/{config['n_iter']}", time.process_time()
        updates = sum(trainer.learn(*step) for step in job.progress.bar(trainer.schedule(), title))
        nanoseconds = 1e9 * (time.process_time() - started) / job.tally["arcs"]
        line = f"{title}: {updates:,} updates, {nanoseconds:,.0f} ns an arc"
        if dev or epoch == config["n_iter"]:
            parts = trainer.averaged(), finder, entities and entities.averaged(), job.marker
            model = GraphModel(config, job.approach, *parts)
        job.progress.say(f"{line}, {dev.evaluate(model)[1]}" if dev else line)
    choose_other_thresholds(job, model)
    return model
