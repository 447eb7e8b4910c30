"""`boss-data qc` and `boss-data review`."""

import signal
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from boss_data import api
from boss_data.cli.messages import printable

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.command()
@folder_argument
def qc(folder: Path) -> None:
    """Print what the checks and the listeners found. New ratings go into the card and the report too.

    \b
    Example:
      boss-data qc out/dialect-chitchat
    """
    from boss_data.cli.tables import print_table
    from boss_data.manifests.summary import balance_section, checks_sections, counts_section, listening_section

    manifest = api.qc_summary(folder)
    sections = [counts_section(manifest), *checks_sections(manifest), balance_section(manifest)]
    for section in [*sections, listening_section(manifest)]:
        if section.rows or section.lines:
            click.secho(section.title, bold=True)
            if section.rows:
                print_table(section.header, section.rows)
            click.echo(printable("".join(f"- {line}\n" for line in section.lines)))


@click.command()
@folder_argument
@click.option("--listener", metavar="NAME", help="Who is listening. Without it, the page asks.")
@click.option("--config", metavar="NAME", help="Offer only this config's clips, such as cantonese.")
@click.option("--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="Default: any free one.")
@click.option("--open/--no-open", "opens", default=None, help="Open a browser. Default: when run from a terminal.")
def review(folder: Path, opens: bool | None, **options: Any) -> None:
    """Hear clips in a browser, and rate their naturalness and coherence.

    \b
    Example:
      boss-data review out/dialect-chitchat --config cantonese
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with api.review(folder, **options) as running, suppress(KeyboardInterrupt):
        click.echo(running.url)
        click.echo(printable(f"Open that address. Ratings are saved in {folder / 'ratings'}. Ctrl-C stops."), err=True)
        if sys.stdout.isatty() if opens is None else opens:
            webbrowser.open(running.url)
        while True:
            time.sleep(3600)
