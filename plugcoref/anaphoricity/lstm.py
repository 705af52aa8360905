"""A BiLSTM over a mention's context and words, with or without the surface features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn

from ..backends.neural.encoder.dropout import Dropout
from ..backends.neural.network.tensors import load_arrays, seeded, to_arrays
from ..backends.neural.settings import DEFAULT_ENCODER
from ..backends.neural.training.loop import Learner, Loop, make_accelerator
from ..formats import read
from ..graph import MentionGraph
from ..graph.access import table_of
from ..modelfile.config import AnaphoricityConfig
from ..state import State
from ..syntax import Syntax
from ..util.progress import Progress
from . import vectors as pretrained
from .evaluation import f1_of
from .surface import SURFACE, surface_features
from .targets import Labelled

_PADDING, _UNKNOWN, _PLACEHOLDER, _SEPARATOR, _SYMBOLS = range(5)
_CONTEXT, _WORDS = 10, 8
_WIDTH, _BATCH = 96, 64


class Lstm(Learner):
    """The network, with its training data while it is trained."""

    def __init__(self, config: AnaphoricityConfig) -> None:
        super().__init__()
        self._numbers = {word: at for at, word in enumerate(config.words, _SYMBOLS)}
        self._surface = config.surface
        self.table: Tensor  # frozen, so that words seen only in the target domain stay comparable
        self.register_buffer("table", torch.zeros(_SYMBOLS + len(self._numbers), config.width))
        self.project = nn.Linear(config.width, _WIDTH)
        self.symbols = nn.Embedding(_SYMBOLS + 1, _WIDTH, padding_idx=_SYMBOLS)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True, batch_first=True)
        self.dropout = Dropout(0.2)
        inputs = 3 * _WIDTH + len(SURFACE) * self._surface
        self.output = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 1))
        self.training_data: tuple[Tensor, ...] = ()
        self.dev: Sequence[Labelled] = ()

    def inputs(self, graph: MentionGraph) -> tuple[Tensor, Tensor]:
        """10 words, a placeholder, 10 words, a separator, the mention, a separator, its head."""
        margin = [_PADDING] * _CONTEXT
        numbers = (self._numbers.get(word, _UNKNOWN) for word in table_of(graph).syntax.lower)
        text, rows = [*margin, *numbers, *margin], []
        for mention, head in zip(table_of(graph).mentions, graph.column("node"), strict=True):
            before, after = mention.first, mention.last + 1 + _CONTEXT
            inside = [text[node + _CONTEXT] for node in mention.nodes[:_WORDS]]
            row = [*text[before : before + _CONTEXT], _PLACEHOLDER, *text[after : after + _CONTEXT]]
            row += [_SEPARATOR, *inside, *margin[: _WORDS - len(inside)], _SEPARATOR]
            rows.append([*row, text[head + _CONTEXT]])
        return torch.tensor(rows), torch.tensor(surface_features(graph)).float()

    def logits(self, words: Tensor, surface: Tensor) -> Tensor:
        """From (mentions, places) and (mentions, surface features) to (mentions,)."""
        distinct, places = words.to(self.table.device).unique(return_inverse=True)
        vectors = self.project(self.table[distinct]) + self.symbols(distinct.clamp_max(_SYMBOLS))
        states = self.lstm(self.dropout(nn.functional.embedding(places, vectors)))[0]
        summary = self.dropout(torch.cat([states[:, at] for at in (_CONTEXT, -_WORDS - 2, -1)], 1))
        extra = [surface.to(summary)] * self._surface
        return self.output(torch.cat([summary, *extra], dim=1))[:, 0]  # type: ignore[no-any-return]

    def schedule(self, random: np.random.RandomState) -> Sequence[Tensor]:
        return list(torch.tensor(random.permutation(len(self.training_data[0]))).split(_BATCH))

    def forward(self, rows: Tensor) -> Tensor:
        words, surface, labels = (part[rows] for part in self.training_data)
        words = words.masked_fill((torch.rand(words.shape) < 0.03) & (words >= _SYMBOLS), _UNKNOWN)
        logits = self.logits(words, surface).float()
        return nn.functional.binary_cross_entropy_with_logits(logits, labels.to(logits))

    def evaluate(self) -> tuple[float, str] | None:
        if not self.dev:
            return None
        decisions = np.concatenate(
            [self.probabilities(example.graph) > 0.5 for example in self.dev]
        )
        f1 = f1_of(np.concatenate([example.labels for example in self.dev]), decisions)["f1"]
        return f1, f"dev F1 {f1:.2f}"

    @torch.no_grad()
    def probabilities(self, graph: MentionGraph) -> npt.NDArray[np.float64]:
        batches = zip(*(part.split(1024) for part in self.inputs(graph)), strict=True)
        return (
            torch.cat([self.logits(*batch) for batch in batches]).sigmoid().cpu().double().numpy()
        )


def fit(
    config: AnaphoricityConfig,
    train: Sequence[Labelled],
    dev: Sequence[Labelled],
    progress: Progress,
) -> State[AnaphoricityConfig]:
    documents = [example.gold.document for example in train]
    documents += [annotated.document for annotated in read(config.vocabulary)]
    wanted = dict.fromkeys(
        sorted({word for document in documents for word in Syntax(document).lower})
    )
    if config.vectors:
        vectors = pretrained.from_file(config.vectors, wanted)
    else:
        config = replace(config, encoder=(encoder := config.encoder or DEFAULT_ENCODER))
        vectors = pretrained.from_encoder(encoder, wanted)
    table = torch.tensor(np.stack(list(vectors.values())))
    epochs = config.n_iter or 5
    config = replace(config, words=list(vectors), width=table.shape[1], n_iter=epochs)
    with seeded(config.random_seed):
        model = Lstm(config)
    model.table[_SYMBOLS:] = nn.functional.layer_norm(table - table.mean(0), table.shape[1:])
    train = [example for example in train if len(example.labels)]
    words, surface = zip(*(model.inputs(example.graph) for example in train), strict=True)
    labels = torch.tensor(np.concatenate([example.labels for example in train]))
    model.training_data = torch.cat(words), torch.cat(surface), labels
    model.dev = [example for example in dev if len(example.labels)]
    accelerator = make_accelerator()
    Loop(
        learner=model.to(accelerator.device),
        accelerator=accelerator,
        epochs=epochs,
        learning_rate=0.002,
        seed=config.random_seed,
        progress=progress,
    ).run()
    return State(config, to_arrays({name: w.half() for name, w in model.state_dict().items()}))


def load(state: State[AnaphoricityConfig]) -> Lstm:
    model = Lstm(state.config)
    load_arrays(model.state_dict(), state.arrays)
    return model.eval()
