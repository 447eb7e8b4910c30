"""TalkBank's CHAT transcripts, with their media."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from boss_data.audio.streams import Track
from boss_data.errors import BossDataError, ItemFault
from boss_data.manifests.terms import UNKNOWN
from boss_data.sources.diarisation.listing import SPLITS, File, Listing
from boss_data.sources.diarisation.pairing import AudioByName
from boss_data.sources.diarisation.records import SOURCE_CHECK, Recording, Span, Turn, Words, extent, joined

LICENSE = "cc-by-nc-sa-3.0"
_LANGUAGE_FOLDER = re.compile(r"(ara|deu|eng|fra|jpn|spa|zho)(-[a-z])?")
_BULLET = re.compile('\x15(?:%[^\x15]*?"_)?([0-9]{1,12})_([0-9]{1,12})-?\x15')
# Codes in brackets, pauses, events, long features, omitted words, breaths, the numbers of overlaps, and word markers.
_UNSPOKEN = re.compile(r"\[[^\[\]]*\]|\([\d.:]+\)|&[={}*]\S*|(?<![^\s<])0\S*|∙h+|[⌈⌉⌊⌋][0-9]?|@[^\s>]*|\([^\W\d]+\)")
_UNKNOWN_WORDS = re.compile(r"\b(?:xxx|yyy|www|xx)\b")


def read_any(listing: Listing) -> Iterator[Recording]:
    """Read CHAT files of any corpus, and claim neither a licence nor a domain for them."""
    return _read(listing, listing.ending(".cha"), lambda _: True, Recording("", "", listing.name, UNKNOWN))


def read_calls(listing: Listing, corpus: str) -> Iterator[Recording]:
    files = [file for file in listing.ending(".cha") if _may_be_in(corpus, file)]
    for file in files:
        _refuse_other_corpus(listing, file, corpus)
    blank = Recording("", "", f"{corpus} (TalkBank)", LICENSE, domain="telephone call")
    return _read(listing, files, partial(_may_be_in, corpus), blank)


def _refuse_other_corpus(listing: Listing, file: File, corpus: str) -> None:
    """An @ID line names its corpus. A language's folder there, or none, is no sign of another corpus."""
    named = re.search(rb"(?m)^@ID:[^|\r\n]*\|([^|\r\n]+)\|", file.content())
    name = named[1].decode(errors="replace").strip() if named else corpus
    if corpus.lower() not in f"{name} {listing.name} {file.place}".lower() and not _LANGUAGE_FOLDER.fullmatch(name):
        raise BossDataError(
            f'{file.place} is from the corpus "{name[:60]}", so it cannot get the name and licence of {corpus}. '
            "Use --corpus chat, and give its licence with --license."
        )


def _read(
    listing: Listing, files: list[File], is_ours: Callable[[File], bool], blank: Recording
) -> Iterator[Recording]:
    files.sort(key=lambda file: SPLITS.index(listing.split_of(file)))
    media, rivals = {file: _media_name(file) for file in files}, defaultdict(list)
    for file, name in media.items():
        rivals[name].append(file)
    audio = AudioByName(listing, rivals, lambda file: file.place.stem if is_ours(file) else None)
    for file in files:
        # Files are named by bare numbers, which each language uses again.
        folder = _language_folder(listing, file) or (file.place.parent.name if len(rivals[media[file]]) > 1 else None)
        id, split = "-".join(filter(None, (folder, file.place.stem))), listing.split_of(file)
        with Recording(id, split, blank.source, blank.license, domain=blank.domain).reading() as recording:
            _transcribe(recording, file)
            recording.tracks = [
                Track(audio.one_of(media[file], partial(_may_be_of, listing, file, rivals[media[file]])).path)
            ]
        yield recording


def spoken(tier: str) -> str:
    """Leave the words and plain punctuation of a main tier."""
    text = re.sub(r"(?<!\S)\+\S*?([.?!]?)(?!\S)|&[-+~]?", r"\1", _UNKNOWN_WORDS.sub("", _UNSPOKEN.sub("", tier)))
    kept = (
        " " if mark in "_+" or mark.isspace() else mark
        for mark in text
        if mark in "_+'-.,?!。，、？！"
        or mark.isspace()
        or (unicodedata.category(mark)[0] in "LMN" and mark not in "ʔʕἩːʰ")
    )
    return re.sub(r" (?=[.,?!。，、？！])", "", " ".join("".join(kept).split())).lstrip(".,?!。，、？！- ")


def _language_folder(listing: Listing, file: File) -> str | None:
    return next(filter(_LANGUAGE_FOLDER.fullmatch, (*reversed(file.place.parts), listing.folder.name)), None)


def _may_be_in(corpus: str, file: File) -> bool:
    return set(re.findall("callhome|callfriend", str(file.place).lower())) <= {corpus.lower()}


def _may_be_of(listing: Listing, transcript: File, rivals: Sequence[File], audio: File) -> bool:
    """Audio is of the one transcript with its name that shares most folders with it, and never of another language."""
    shared = {one: len(set(one.place.parent.parts) & set(audio.place.parent.parts)) for one in rivals}
    languages = {_language_folder(listing, one) for one in (transcript, audio)} - {None}
    return len(languages) < 2 and all(shared[one] < shared[transcript] for one in rivals if one is not transcript)


def _media_name(file: File) -> str:
    named = re.search(rb"(?m)^@Media:[ \t]*([^,\r\n]+)", file.content())
    return named[1].decode(errors="replace").strip() if named else file.place.stem


def _parsed(file: File) -> Any:
    import pylangacq

    try:
        return pylangacq.CHAT.from_strs([file.content().decode("utf-8-sig")], parallel=False, strict=False)
    except ValueError as error:
        raise ItemFault(SOURCE_CHECK, f"{file.place} is not CHAT: {str(error)[:200]}") from None


def _transcribe(recording: Recording, file: File) -> None:
    import pycountry

    chat = _parsed(file)
    if code := next(iter(chat.headers()[0].languages), None):
        recording.language = getattr(pycountry.languages.get(alpha_3=code), "alpha_2", code)
    timed, holes, latest, is_adrift = list[Span](), list[Span](), 0, False
    for utterance in chat.utterances():
        if not (speaker := utterance.participant):
            continue
        # pylangacq gives only an utterance's first bullet. Each times the words before it.
        *bulleted, rest = _BULLET.split(utterance.tiers[speaker])
        stretches = []
        for text, first, last in zip(bulleted[::3], bulleted[1::3], bulleted[2::3], strict=True):
            if (end := 1_000 * int(last)) <= (start := 1_000 * int(first)):
                rest += f" {text}"
                continue
            timed.append((start, end))
            if is_adrift and start >= latest:
                holes.append((latest, start))
                is_adrift = False
            latest = max(latest, end)
            if _is_speech(text):
                stretches.append(Words(start, end, spoken(text)))
        recording.turns += _turns(speaker, stretches)
        # Speech with no bullet lies somewhere before the next, so that gap is not known to be silence.
        if _is_speech(rest):
            recording.lose_words(latest)
            is_adrift = True
    spoken_in = [turn[:2] for turn in recording.turns]
    recording.regions = joined([*extent(timed, without=holes), *spoken_in])


def _is_speech(tier: str) -> bool:
    return bool(spoken(tier) or _UNKNOWN_WORDS.search(_UNSPOKEN.sub("", tier)))


def _turns(speaker: str, stretches: list[Words]) -> list[Turn]:
    turns: list[Turn] = []
    for stretch in stretches:
        words = [stretch] if stretch.text else []
        if turns and turns[-1].end == stretch.start:
            turns[-1] = Turn(turns[-1].start, stretch.end, speaker, [*turns[-1].words, *words])
        else:
            turns.append(Turn(stretch.start, stretch.end, speaker, words))
    return turns
