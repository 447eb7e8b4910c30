"""report.html: one file that needs no network and runs no script. Every list in it has a limit."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from boss_data.manifests.manifest import REJECTED, Manifest
from boss_data.manifests.rows import Rows, opened
from boss_data.manifests.summary import checks_sections, listening_section
from boss_data.qc.report.clips import MOST_SECONDS, ShownClip
from boss_data.qc.report.survey import MEASURES, Survey, survey

MOST_LINES, MOST_BALANCES, MOST_CHARACTERS, EXAMPLES = 100, 36, 400, 3


@dataclass(frozen=True)
class Rejected:
    check: str
    count: int
    examples: list[dict[str, str]]


def write_report(folder: Path, manifest: Manifest) -> str:
    rows = Rows(folder, manifest.shards)
    found = survey(rows) if manifest.has_audio else Survey({}, [], [])
    with ThreadPoolExecutor(2) as threads:
        shown = list(threads.map(lambda number: ShownClip.of(rows[number]), [*found.worst, *found.random]))
    return _template().render(
        manifest=manifest,
        sections=[*checks_sections(manifest), listening_section(manifest)],
        rejected=[] if manifest.published else _rejected(folder),
        histograms={MEASURES[name].title: histogram for name, histogram in found.histograms.items()},
        worst=shown[: len(found.worst)],
        random=shown[len(found.worst) :],
        most_lines=MOST_LINES,
        most_balances=MOST_BALANCES,
        most_seconds=MOST_SECONDS,
    )


@cache
def _template() -> jinja2.Template:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["short"] = _short
    return pages.get_template("page.html")


def _rejected(folder: Path) -> list[Rejected]:
    counts, examples = Counter[str](), defaultdict[str, list[dict[str, str]]](list)
    with opened(folder / REJECTED) as file:
        for row in (row for batch in file.iter_batches(4096) for row in batch.to_pylist()):
            counts[row["check"]] += 1
            if counts[row["check"]] <= EXAMPLES:
                examples[row["check"]].append(row)
    return [Rejected(check, count, examples[check]) for check, count in counts.most_common()]


def _short(value: object) -> str:
    text = "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
