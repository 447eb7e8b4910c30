"""What Whisper is told of each variety, and how much it may mishear."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from boss_data.errors import ItemFault
from boss_data.manifests.summary import MEASURED, NOT_JUDGED, PASSED
from boss_data.speech.dialects import DIALECTS, MANDARIN

CHECK = "asr"
MEASUREMENTS = {
    "asr_transcript": pa.string(),
    "asr_error": pa.float64(),
    "asr_unit": pa.string(),
    "asr_verdict": pa.string(),
}
CHARACTERS, SYLLABLES = "characters", "toneless syllables"
# The highest error rate that passes, from scripts/benchmark_qc.py --calibrate. None: Whisper is no judge of it.
LIMITS: dict[str, float | None] = {
    "cantonese": 0.35,
    "henan": 0.45,
    "northeastern": 0.3,
    "shanghainese": None,
    "sichuanese": 0.4,
    MANDARIN: 0.35,
}
# Out of context, a word is as likely to be written as any of its homophones.
FEWEST_SYLLABLES = 4
# Unless it is told, Whisper bends what it hears into likely Mandarin sentences.
PROMPTS = {"cantonese": "以下係廣東話嘅句子。", "henan": "以下是河南话的句子。", "sichuanese": "以下是四川话的句子。"}
_DIALECT_OF = {dialect.language: name for name, dialect in DIALECTS.items()} | {"zh-HK": "cantonese", "zh": MANDARIN}


def dialect_of(language: str) -> str | None:
    return _DIALECT_OF.get(language) or _DIALECT_OF.get(language.partition("-")[0])


@dataclass(frozen=True)
class Ear:
    """What Whisper is told before it listens."""

    language: str
    prompt: str | None = None


@dataclass(frozen=True)
class Expected:
    """What a clip should say."""

    text: str
    language: str  # BCP 47
    measure_only: bool = False

    @property
    def dialect(self) -> str | None:
        return dialect_of(self.language)

    @property
    def ear(self) -> Ear | None:
        """None if a transcript would tell nothing."""
        if self.dialect is None:
            return Ear(self.language.partition("-")[0].lower())
        return None if LIMITS[self.dialect] is None else Ear("zh", PROMPTS.get(self.dialect))


def measure(expected: Expected, transcript: str | None) -> tuple[float, int, str] | None:
    """Give the error rate, the text's length, and the unit of both."""
    from boss_data.qc.asr import comparison  # its dictionaries are slow to load

    if transcript is None:
        return None
    if expected.dialect is None:
        found, unit = comparison.by_letter(expected.text, transcript), CHARACTERS
    elif expected.dialect == MANDARIN:
        found, unit = comparison.by_character(expected.text, transcript), CHARACTERS
    else:
        found, unit = comparison.by_syllable(expected.text, transcript, expected.dialect), SYLLABLES
    return found.error_rate, found.expected, unit


def judge(expected: Expected, transcript: str | None) -> dict[str, Any]:
    """Give a row's measurements, or raise its fault. `transcript` is None if nothing listened."""
    if (measured := measure(expected, transcript)) is None:
        return {**dict.fromkeys(MEASUREMENTS), "asr_verdict": NOT_JUDGED}
    error, length, unit = measured
    limit = LIMITS.get(expected.dialect or "")
    verdict = MEASURED if expected.measure_only else NOT_JUDGED if length < FEWEST_SYLLABLES else PASSED
    if verdict == PASSED and limit is not None and error > limit:
        raise ItemFault(
            CHECK, f'It was heard as "{transcript}": an error rate of {error:.2f} in {unit}, over the limit of {limit}.'
        )
    return dict(zip(MEASUREMENTS, (transcript, round(error, 4), unit, verdict), strict=True))
