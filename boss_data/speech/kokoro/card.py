"""What a card says of the built-in engine."""

from collections.abc import Sequence

BLENDS = "The voices are blends of Kokoro's styles, not recorded speakers."
CREDIT = "The speech model and the style tables behind its voices: Kokoro-82M by hexgrad (Apache-2.0)."
IMITATIONS = (
    "The child and elderly voices are acoustic imitations: synthetic adult voices with another pitch, formants, pace "
    "and steadiness. No child or elderly person spoke, and no listener has confirmed how old they sound. A score on "
    "them is not a score on real speakers of those ages."
)


def limits(dialects: Sequence[str]) -> list[str]:
    rule_driven = (
        f"The speech in {', '.join(dialects)} is rule-driven. Kokoro was trained on none of these dialects: their "
        "sounds are spelt for it in IPA, and their tones drawn on its pitch curve. No native speaker has checked the "
        "result, and a score on it is not a score on native speech."
    )
    return [
        *([rule_driven] if dialects else []),
        "Readings come from dictionaries and rules, which can misread a character that has several. `pronunciation` "
        "is what the engine was told to say.",
    ]
