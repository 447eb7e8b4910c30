"""`boss-data publish`, `export` and `score`."""

from __future__ import annotations

import json
import signal
from collections import defaultdict
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from boss_data import api
from boss_data.cli.messages import printable

if TYPE_CHECKING:
    from boss_data.handoff.score.results import Result

config_option = click.option("--config", metavar="NAME", multiple=True, help="Repeat to pick configs. Default: all.")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("repo_id")
@click.option("--public", is_flag=True, help="Make a new repository public. By default it is private.")
@click.option("--recipe-only", is_flag=True, help="Send only ids, hashes and the recipe, for others to rebuild from.")
@click.option("--i-hold-the-rights", is_flag=True, help="State that you may share what its terms do not allow.")
@click.option("--replace", is_flag=True, help="Overwrite another dataset, or a card that was edited on the Hub.")
@click.option("--dry-run", is_flag=True, help="List what would happen, and change nothing.")
def publish(folder: str, repo_id: str, **options: Any) -> None:
    """Verify a dataset, and put it on the Hugging Face Hub.

    \b
    Example:
      boss-data publish out/dialect-chitchat my-lab/dialect-chitchat --dry-run
    """
    done = api.publish(folder, repo_id, **options)
    place = f"the {'new ' * done.is_new}{'private' if done.is_private else 'public'} repository {done.repository}"
    changes = f"{len(done.added):,} files of {done.bytes / 1e6:,.1f} MB to {place}"
    if not done.added and not done.removed:
        click.echo(f"Nothing has changed in {place}, so there is no commit.")
    elif options["dry_run"]:
        click.echo("\n".join([*(f"add {name}" for name in done.added), *(f"remove {name}" for name in done.removed)]))
        click.echo(f"Would send {changes}, and remove {len(done.removed):,}.")
    else:
        click.echo(f"Sent {changes}, and removed {len(done.removed):,}, in commit {done.commit}.")


@click.command()
@click.argument("dataset", metavar="DIR")
@click.option("--to", metavar="FORMAT", required=True, help="televal, jsonl, lhotse, nemo, kaldi, pyannote or chat.")
@click.option("--out", metavar="DIR", required=True, help="A new or empty folder.")
@config_option
@click.option("--split", metavar="NAME", multiple=True, help="Repeat to pick splits. Default: all.")
def export(dataset: str, to: str, out: str, **options: Any) -> None:
    """Write a dataset, or hf://datasets/OWNER/NAME, as another tool reads it.

    \b
    Example:
      boss-data export out/dialect-aqa --to televal --out aqa-televal
    """
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished folder is removed
    try:
        done = api.export(dataset, to, out, **options)
    except KeyboardInterrupt:
        raise click.ClickException("Stopped before the export was finished.") from None
    finally:
        signal.signal(signal.SIGTERM, usual)
    click.echo(printable(f"Wrote {done.rows:,} rows to {done.folder}."))
    click.echo(printable("\n".join(done.notes)), err=True)


@click.command()
@click.argument("dataset", metavar="DIR")
@click.argument("predictions", nargs=-1, required=True)
@click.option(
    "--format", "style", type=click.Choice(["table", "json"], case_sensitive=False), default="table",
    show_default=True, help="How results are printed.",
)  # fmt: skip
@config_option
@click.option("--split", metavar="NAME", multiple=True, help="Default: the evaluation splits that have predictions.")
@click.option("--collar", metavar="SECONDS", default=0.0, help="For DER: forgiven on each side of a turn's edge.")
@click.option("--skip-overlap", is_flag=True, help="For DER: leave out overlapping speech.")
def score(dataset: str, predictions: tuple[str, ...], style: str, **options: Any) -> None:
    """Score JSONL, TELEVAL's output or RTTM on a dataset, or on hf://datasets/OWNER/NAME.

    \b
    Example:
      boss-data score out/dialect-aqa predictions.jsonl
    """
    scores = api.score(dataset, predictions, **options)
    if style == "json":
        click.echo(json.dumps(asdict(scores), ensure_ascii=False, indent=2))
    else:
        _print_results(scores.results)
    click.echo(printable("\n".join(scores.notes)), err=True)


def _print_results(results: list[Result]) -> None:
    from boss_data.cli.tables import print_table

    lines: dict[tuple[str, str, str], dict[str, Result]] = defaultdict(dict)
    for result in results:
        lines[result.split, result.by, result.group][result.metric] = result
    metrics = list(dict.fromkeys(result.metric for result in results))
    print_table(
        ["split", "by", "group", "count", *metrics],
        [
            [*place, max(one.count for one in own.values()), *(_cell(own.get(name)) for name in metrics)]
            for place, own in lines.items()
        ],
    )


def _cell(result: Result | None) -> str:
    if result is None:
        return ""
    return f"{result.value:.2f}" + ("" if result.low is None else f" ({result.low:.1f} to {result.high:.1f})")
