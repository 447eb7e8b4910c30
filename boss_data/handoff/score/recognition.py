"""Word and character error rates, grouped as in LoASR-Bench's Table I."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from boss_data.errors import BossDataError
from boss_data.handoff.score.predictions import TEXT
from boss_data.handoff.score.results import ALL, Estimate, Scoring, Tally, unit_of
from boss_data.manifests.rows import Row
from boss_data.sources.normalising import normalised, words_of

COLUMNS = ("text_normalized", "language", "family", "script", "metric", "condition", "base_id")
WER, CER, PAPERS = "WER", "CER", "Table I"
SEGMENTATION = (
    "Both texts are normalised as text_normalized is. For WER, each Chinese character and each kana is a word."
)
AVERAGES = (
    "CER counts spaces. Table I is the paper's metric: CER for its Latin languages, Tatar among them, and WER for the "
    "rest. A group's figure is the mean of its languages'."
)


def names_of(row: Row) -> Sequence[str]:
    return [row["id"]]


def word_errors(unit: str, reference: str, heard: str) -> Tally:
    expected = words_of(reference)
    return Tally(unit, Levenshtein.distance(expected, words_of(heard)), len(expected))


def score(rows: Sequence[Row], scoring: Scoring) -> None:
    if not scoring.has(TEXT, (row["id"] for row in rows)):
        raise BossDataError(f'To score this set, each line needs "{TEXT}".')
    tallies, languages = defaultdict[tuple[str, str], list[Tally]](list), {row["config"]: row for row in rows}
    for row in rows:
        reference, heard = row["text_normalized"], normalised(scoring.take(row["id"], TEXT) or "", row["language"])
        tallies[row["config"], WER].append(word_errors(unit_of(row), reference, heard))
        tallies[row["config"], CER].append(Tally(unit_of(row), Levenshtein.distance(reference, heard), len(reference)))
    estimates = {place: estimate for place, own in tallies.items() if (estimate := Estimate.of(own))}
    groups = defaultdict[tuple[str, str], list[Row]](list)
    is_noisy = "condition" in rows[0]  # then a config is a condition, and all have one language
    for by in (ALL, "config", *(() if is_noisy else ("family", "script", "paper's script"))):
        for row in languages.values():
            others = {ALL: ALL, "paper's script": "Latin" if row["metric"] == "cer" else "non-Latin"}
            if group := others.get(by) or row[by]:
                groups[by, group].append(row)
    for (by, group), own in groups.items():
        for metric in (PAPERS, WER, CER):
            places = ((row["config"], row["metric"].upper() if metric == PAPERS else metric) for row in own)
            if found := [estimates[place] for place in places if place in estimates]:
                scoring.add(
                    rows[0]["split"],
                    "language" if by == "config" and not is_noisy else by,
                    group,
                    metric,
                    Estimate.mean(found),
                )
    scoring.note(SEGMENTATION)
    scoring.note(AVERAGES)
