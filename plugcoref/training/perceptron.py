"""Trains with the perceptron backend."""

from __future__ import annotations

import time

from ..models.graph_model import GraphModel
from ..perceptron.scorer import HASH_BITS
from ..perceptron.trainer import Trainer
from .job import Job

DEFAULTS = {"n_iter": 5, "cost_scaling": 100.0}


def train_perceptron(job: Job) -> GraphModel:
    for name, value in (DEFAULTS | dict(job.approach.perceptron_defaults)).items():
        job.default(name, value)
    config = job.config
    config["hash_bits"] = HASH_BITS
    trainer = Trainer(
        job.approach, config["templates"], config["cost_scaling"], config["random_seed"]
    )
    for gold in job.progress.bar(job.documents, "Reading"):
        trainer.add(job.example(gold, job.graph(gold)))
    job.summarise()
    dev_graphs = [job.graph(gold) for gold in job.dev]
    for epoch in range(1, config["n_iter"] + 1):
        title, started = f"Epoch {epoch}/{config['n_iter']}", time.process_time()
        updates = sum(trainer.learn(*step) for step in job.progress.bar(trainer.schedule(), title))
        nanoseconds = 1e9 * (time.process_time() - started) / job.tally["arcs"]
        line = f"{title}: {updates:,} updates, {nanoseconds:,.0f} ns an arc"
        if dev_graphs:
            model = GraphModel(config, job.approach, trainer.averaged())
            line += f", {job.dev_line(job.score_dev(model, dev_graphs))}"
        job.progress.say(line)
    return GraphModel(config, job.approach, trainer.averaged())
