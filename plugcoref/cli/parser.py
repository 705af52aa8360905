"""argparse, with long flags that take one dash or two, and errors of one line."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn, cast

from ..util.errors import PlugcorefError

STREAM = "-"  # the standard input or output
_HELP = ("-help", "--help", "-h")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def _format_action_invocation(self, action: argparse.Action) -> str:
        return super()._format_action_invocation(action).split(", -")[0]


def spellings(*names: str) -> tuple[str, ...]:
    """As -n_iter, --n_iter and --n-iter."""
    name = names[0]
    if name.startswith("--") or not name.startswith("-"):
        return names
    return tuple(dict.fromkeys((*names, f"-{name}", f"-{name}".replace("_", "-"))))


class FlagParser(argparse.ArgumentParser):
    """`words` are those that it is going to parse."""

    def __init__(
        self, prog: str, description: str | None = None, words: Sequence[str] = (), **options: Any
    ) -> None:
        self._words = words
        options |= {"formatter_class": _Formatter, "allow_abbrev": False, "add_help": False}
        super().__init__(prog, description=description, **options)
        super().add_argument(*_HELP, action="help", help="show this help")

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        return super().add_argument(*spellings(*names), **options)

    def peek(self, flag: str) -> str | None:
        """The value of one flag, on which the others depend."""
        parser = FlagParser(self.prog)
        parser.add_argument(flag, dest="value")
        words = [word for word in self._words if word not in _HELP]
        return cast("str | None", parser.parse_known_args(words)[0].value)

    def needs_more_flags(self) -> bool:
        """Whether its words ask for help, or have a flag that it lacks so far."""
        known = self._option_string_actions.keys() - _HELP
        return any(word.startswith("-") and word not in known for word in self._words or _HELP)

    def _get_option_tuples(self, option_string: str) -> list[Any]:
        # argparse abbreviates single-dash flags regardless; a later flag would break such scripts.
        return []

    def error(self, message: str) -> NoReturn:
        raise PlugcorefError(f"{message} (see {self.prog} -help)")


def add_files(
    parser: argparse.ArgumentParser, flag: str, help: str, *, required: bool = False
) -> None:
    """A flag that takes several files, at once or by being repeated."""
    dest = "documents" if flag == "-in" else flag[1:]
    parser.add_argument(
        flag, dest=dest, nargs="+", action="extend", metavar="FILE", required=required, help=help
    )
