"""The built-in voices, and the even sharing of rows among them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path
from random import Random

from boss_data.errors import UsageError, unknown

VOICE_TABLE = Path(__file__).with_name("voices.jsonl")
SEXES = ("female", "male")


@dataclass(frozen=True)
class Voice:
    name: str
    sex: str
    pitch: float  # of the middle of its range, in hertz
    pace: float  # 1 is the engine's usual
    # Halves of a Kokoro style. The second manner is for the dialects that are spelt with stress marks.
    timbre: tuple[float, ...] = field(repr=False)
    manner: tuple[float, ...] = field(repr=False)
    stress_manner: tuple[float, ...] = field(repr=False)
    age: str = "adult"


@cache
def built_in_voices() -> dict[str, Voice]:
    voices = {}
    for line in VOICE_TABLE.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        timbre, manner, stress_manner = (tuple(row[half]) for half in ("timbre", "manner", "stress_manner"))
        voices[row["name"]] = Voice(row["name"], row["sex"], row["pitch"], row["pace"], timbre, manner, stress_manner)
    return voices


def voice_named(name: str) -> Voice:
    voices = built_in_voices()
    if (voice := voices.get(name.strip().lower())) is None:
        ranges = ([voice.name for voice in voices.values() if voice.sex == sex] for sex in SEXES)
        raise UsageError(unknown("voice", name, [f"{names[0]} to {names[-1]}" for names in ranges]))
    return voice


def draw_pool(size: int, rng: Random) -> list[Voice]:
    """Draw voices, half of each sex."""
    voices = list(built_in_voices().values())
    if not 1 <= size <= len(voices):
        raise UsageError(f"A pool holds 1 to {len(voices)} voices, not {size}.")
    return _one_round(voices, rng)[:size]


def take_turns(pool: Sequence[Voice], rng: Random) -> Iterator[Voice]:
    """Yield voices without end, so that every prefix is as even as it can be by voice and by sex.

    Each round has a new order. A fixed one would tie each voice to a few topics.
    """
    while True:
        yield from _one_round(pool, rng)


def stand_ins(voice: Voice, pool: Sequence[Voice], rng: Random) -> list[Voice]:
    """List, in a drawn order, the pool's other voices of the same sex and age."""
    return _shuffled([one for one in pool if one is not voice and (one.sex, one.age) == (voice.sex, voice.age)], rng)


def _one_round(voices: Sequence[Voice], rng: Random) -> list[Voice]:
    by_sex = (_shuffled([voice for voice in voices if voice.sex == sex], rng) for sex in SEXES)
    return [voice for pair in zip_longest(*by_sex) for voice in _shuffled(list(filter(None, pair)), rng)]


def _shuffled(voices: list[Voice], rng: Random) -> list[Voice]:
    # Python promises the same numbers in later versions only from random(), not from shuffle().
    return sorted(voices, key=lambda _: rng.random())
