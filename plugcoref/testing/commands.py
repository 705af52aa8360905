"""The suite for a command."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

from ..corpus import Annotated
from ..plugins.assembly import find_plugin
from ..util.plugin_errors import mistake, plugin_errors, takes


def check_command(spec: object, corpus: Sequence[Annotated]) -> list[str]:
    """It is not run, since only its author knows what to give it."""
    command, parser = find_plugin(spec, "commands"), ArgumentParser("plugcoref")
    for name, argument in (("add_arguments", "parser"), ("run", "args")):
        if not takes(getattr(command, name, None), 1):
            raise mistake(command, f"needs {name}({argument})", "a command")
    with plugin_errors(command.add_arguments):
        command.add_arguments(parser)
        parser.format_help()
    return ["its flags can be added and shown"]
