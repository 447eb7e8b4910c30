"""Guess what Whisper will write next from the text that the clip should say."""

from typing import Any

from rapidfuzz.distance import Levenshtein

AS_WHISPER_WRITES = str.maketrans("，？！", ",?!")
GUESSED_CHARACTERS = 80
INCOMPLETE = "\ufffd"  # a Chinese character may take several tokens


def next_tokens(tokenizer: Any, text: str, written: list[int]) -> list[int]:
    """Find the place in the text that the transcript has reached, and return the tokens that follow it."""
    whole = len(written)
    while (transcript := tokenizer.decode(written[:whole])).endswith(INCOMPLETE):
        whole -= 1
    text = text.translate(AS_WHISPER_WRITES)
    place = min(
        range(min(len(text), 2 * len(transcript)) + 1),
        key=lambda end: (Levenshtein.distance(transcript, text[:end]), abs(end - len(transcript))),
    )
    following: list[int] = tokenizer.encode(text[place : place + GUESSED_CHARACTERS], add_special_tokens=False)
    begun = written[whole:]
    return following[len(begun) :] if following[: len(begun)] == begun else []
