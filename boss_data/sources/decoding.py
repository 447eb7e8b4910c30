"""From bytes to text, for users' files and for their names."""

import os
from collections.abc import Sequence
from contextlib import suppress

from boss_data.files import escaped_bytes, is_unicode

UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Excel and Notepad save in Chinese, Western European, Cyrillic, Japanese and Korean Windows.
WINDOWS_ENCODINGS = ("gb18030", "big5hkscs", "cp1252", "cp1251", "cp932", "cp949")


def text_of(content: bytes, legacy_encodings: Sequence[str] = WINDOWS_ENCODINGS) -> str | None:
    import chardet

    if content.isascii() and b"\0" not in content:
        return content.decode()
    # charset-normalizer takes short GBK files for Big5, which gives other, readable characters.
    known = [*UNICODE_ENCODINGS, *legacy_encodings]
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=known, no_match_encoding=None, compat_names=False
    )
    with suppress(UnicodeDecodeError):
        if encoding["encoding"] and "\0" not in (text := content.decode(encoding["encoding"])):
            return text
    return None


def readable_name(name: str) -> str:
    """A file from a zip that was made on Windows may have its name in GBK, or in another legacy encoding."""
    return name if is_unicode(name) else text_of(os.fsencode(name)) or escaped_bytes(name)
