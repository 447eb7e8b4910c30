"""What is left of a text in any script without what cannot be heard."""

import unicodedata


def letters_of(text: str) -> str:
    """Leave out case, width, spaces and punctuation. Combining marks stay, for in many scripts they are vowels."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(mark for mark in plain if unicodedata.category(mark)[0] in "LMN")
