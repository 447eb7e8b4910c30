"""Write docs/commands.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from boss_data.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

The exit status is 0 when done, 1 on failure and 2 for wrong usage. Results go to standard output in UTF-8, and progress
and messages to standard error. This page is written by `scripts/write_command_reference.py`.
"""


def commands(command: click.Command = main, parent: click.Context | None = None) -> Iterator[click.Context]:
    yield (context := click.Context(command, parent, command.name, terminal_width=110, **command.context_settings))
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name) or command, context)


def reference() -> str:
    sections = (f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in commands())
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
