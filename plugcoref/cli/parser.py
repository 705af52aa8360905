"""argparse, with long flags that take one dash or two, and errors of one line."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from ..errors import PlugcorefError


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def _format_action_invocation(self, action: argparse.Action) -> str:
        return super()._format_action_invocation(action).split(", -")[0]


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None = None, **options: Any) -> None:
        options |= {"formatter_class": _Formatter, "allow_abbrev": False, "add_help": False}
        super().__init__(prog, description=description, **options)
        super().add_argument("-help", "--help", "-h", action="help", help="show this help")

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        name = names[0]
        if name.startswith("-") and not name.startswith("--"):
            names = tuple(dict.fromkeys((*names, f"-{name}", f"-{name}".replace("_", "-"))))
        return super().add_argument(*names, **options)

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
