"""What happened in each epoch of a training."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from .util.errors import PlugcorefError
from .util.files import StrPath
from .util.plots import new_axes, save_plot
from .util.plugin_errors import plugin_errors
from .util.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Epoch:
    """One pass over the training data, with its mean `loss` or its `updates`.

    `dev` is CoNLL F1, or the F1 of the relation that the model is trained on.
    """

    number: int
    loss: float | None = None
    updates: int | None = None
    dev: float | None = None


class History(Sequence[Epoch]):
    """The epochs of a model's training, as `Model.history` gives them.

    >>> import plugcoref
    >>> [epoch.number for epoch in plugcoref.train("ranking", n_iter=2).history]
    [1, 2]
    """

    def __init__(self, epochs: Iterable[Epoch] = (), relation: object = None) -> None:
        self._epochs, self._relation = list(epochs), relation

    def __len__(self) -> int:
        return len(self._epochs)

    @overload
    def __getitem__(self, at: int) -> Epoch: ...
    @overload
    def __getitem__(self, at: slice) -> History: ...
    def __getitem__(self, at: int | slice) -> Epoch | History:
        if isinstance(at, slice):
            return History(self._epochs[at], self._relation)
        return self._epochs[at]

    def plot(self, path: StrPath | None = None, *, ax: Axes | None = None) -> Axes:
        """The loss or the updates by epoch, and the dev score on an axis of its own."""
        if not self:
            raise PlugcorefError("the model has no history of epochs to plot")
        first = axes = ax or new_axes(shown=path is None)
        for at, (title, values) in enumerate(self._series().items()):
            axes = axes.twinx() if at else axes
            axes.plot([epoch.number for epoch in self], values, f"C{at}{'os'[at]}-", label=title)
            axes.set_ylabel(title, color=f"C{at}")
        first.set_xlabel("epoch")
        first.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if path is not None:
            save_plot(first, path)
        return first

    def _series(self) -> dict[str, list[Any]]:
        metric = "CoNLL" if self._relation in (None, "identity") else self._relation
        titles = {"loss": "loss", "updates": "updates", "dev": f"dev {metric} F1"}
        series = {title: [getattr(epoch, name) for epoch in self] for name, title in titles.items()}
        return {title: values for title, values in series.items() if set(values) != {None}}

    def _table(self) -> Table:
        forms = {"loss": "{:.3f}", "updates": "{:,}"}
        columns = {"epoch": [str(epoch.number) for epoch in self]} | {
            title: [forms.get(title, "{:.2f}").format(value) for value in values]
            for title, values in self._series().items()
        }
        return Table(list(columns), list(zip(*columns.values(), strict=True)))

    def __str__(self) -> str:
        return self._table().markdown()

    def __repr__(self) -> str:
        return f"<History of {len(self)} epochs>"

    def _repr_html_(self) -> str:
        return self._table().html()


class EpochLog:
    """Keeps the epochs of one training for its model file, and shows them to the callback."""

    def __init__(self, callback: Callable[[Epoch], object] | None = None) -> None:
        self._callback = callback
        self.epochs: list[Epoch] = []
        self.kept: int | None = None  # the epoch whose weights the model has, if not the last
        self.is_stopped = False  # by the callback

    def add(self, epoch: Epoch) -> None:
        self.epochs.append(epoch)
        if self._callback:
            with plugin_errors(self._callback):
                try:
                    self._callback(epoch)
                except StopIteration:
                    self.is_stopped = True
