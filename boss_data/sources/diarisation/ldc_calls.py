"""The LDC's transcripts of telephone calls, with their SPHERE files."""

import re
from collections.abc import Iterator

from boss_data.audio.streams import Track
from boss_data.errors import BossDataError, ItemFault
from boss_data.sources.diarisation.listing import SPLITS, File, Listing
from boss_data.sources.diarisation.pairing import AudioByName
from boss_data.sources.diarisation.records import SOURCE_CHECK, Recording, Turn, extent, moment

LICENSE = "LDC user agreement"
SKIPPED = "[[skip]]"  # speech that the transcriber passed over
# By the start of a file's name: its language, and the encoding of the first editions.
LANGUAGES = {
    "en": ("en", "cp1252"), "sp": ("es", "cp1252"), "ge": ("de", "cp1252"), "fr": ("fr", "cp1252"),
    "ar": ("arz", "cp1252"), "ma": ("cmn", "gb18030"), "ja": ("ja", "euc_jp"), "ko": ("ko", "euc_kr"),
}  # fmt: skip
_NAME = re.compile(r"([a-z]{2})_[0-9]{4}\.txt", re.IGNORECASE)
_LINE = re.compile(r"([0-9]+(?:\.[0-9]*)?)\s+([0-9]+(?:\.[0-9]*)?)\s+([A-Za-z][0-9]*)\s*:(.*)")
# The talker's noises, other noises, comments, and the name of a foreign language.
_UNSPOKEN = re.compile(r"\{[^{}]*\}|\[+[^\[\]]*\]+|<\??[^\W\d_]*[ _]")


def read(listing: Listing, corpus: str) -> Iterator[Recording]:
    _refuse_re_release(listing)
    files = {file.place.stem.lower(): file for file in listing.annotations if _NAME.fullmatch(file.name)}
    audio = AudioByName(listing, files)
    splits = {id: listing.split_of(file) for id, file in files.items()}
    for id in sorted(files, key=lambda id: (SPLITS.index(splits[id]), id)):
        language, encoding = LANGUAGES.get(id[:2], (None, "cp1252"))
        with Recording(id, splits[id], f"{corpus} (LDC)", LICENSE, language, "telephone call").reading() as recording:
            lines = list(_lines(files[id], encoding))
            # Only some minutes are transcribed.
            recording.regions = extent(
                (line[:2] for line in lines), without=(line[:2] for line in lines if SKIPPED in line[3])
            )
            for start, end, speaker, text in lines:
                if SKIPPED in text:
                    recording.lose_words(start)
                said = " ".join(re.sub(r"\(\(|\)\)|\*\*|//|--|[%&+#@<>]", " ", _UNSPOKEN.sub(" ", text)).split())
                has_words = any(map(str.isalnum, said))
                if has_words or "((" in text:
                    said = re.sub(r" (?=[.,?!])", "", said) if has_words else ""
                    recording.turns.append(Turn.saying(start, end, speaker, said))
            recording.tracks = [Track(audio.one_of(id).path)]
        yield recording


def _refuse_re_release(listing: Listing) -> None:
    """We know its folders from its README, but not the columns of its transcripts or of its table of splits."""
    for file in listing.annotations:
        if file.name.lower() == "calldata.tbl" or (file.suffix == ".tsv" and "transcripts" in file.place.parts):
            raise BossDataError(
                f"{file.place} belongs to one of the LDC's re-releases of CALLHOME, such as LDC2026S02, with FLAC "
                "audio and TSV transcripts. boss-data cannot read those yet. Use the first edition or TalkBank's "
                "copy, or convert the transcripts to RTTM and use --corpus rttm."
            )


def _lines(file: File, encoding: str) -> Iterator[tuple[int, int, str, str]]:
    lines: list[list[str]] = []
    for number, line in enumerate(map(str.strip, file.text(encoding).splitlines()), 1):
        if found := _LINE.fullmatch(line):
            lines.append(list(found.groups()))
        elif re.match(r"[0-9]+\.[0-9]|\S*[0-9]\S*\s+(\S+\s+)?[A-Z][0-9]*:", line):
            raise ItemFault(SOURCE_CHECK, f"Line {number} of {file.place} is not a start, an end and a speaker.")
        elif lines and not line.startswith("#"):
            lines[-1].append(line)  # a wrapped line
    for start, end, speaker, *words in lines:
        yield moment(start) or 0, moment(end) or 0, speaker, " ".join(words)
