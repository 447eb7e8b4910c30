"""A group of commands that refuses an option given twice."""

from collections import Counter

import click

from boss_data.errors import UsageError


class StrictGroup(click.Group):
    """click would keep the last value of a repeated option, and drop the others without a word."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            trial = click.Context(command, parent=ctx, info_name=name, resilient_parsing=True)
            *_, given = command.make_parser(trial).parse_args(list(rest))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, click.Option) and not option.multiple and not option.is_flag:
                    raise UsageError(f"{option.opts[0]} takes one value, but it was given {times} times. Give it once.")
        return name, command, rest
