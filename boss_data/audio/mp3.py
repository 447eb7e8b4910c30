"""Decode an MP3, and hold the result to a count of its frames. No decoder says when it has left some out."""

import re
from dataclasses import dataclass

import numpy as np

from boss_data.audio import ffmpeg
from boss_data.audio.repairs import mono
from boss_data.errors import ItemFault

MONO = 3  # a header's channel mode
_KILOBITS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),  # MPEG-1
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_RATES = {3: (44_100, 48_000, 32_000), 2: (22_050, 24_000, 16_000), 0: (11_025, 12_000, 8_000)}  # by version
_LYRICS_END = re.compile(rb"LYRICS(200|END)")
# A decoder rightly leaves out the frame that holds a Xing tag, and the delay and padding that the tag names.
UNDECODED_SAMPLES = 5 * 1_152
PADDING_BYTES = 2_048


def _layer_three_headers() -> dict[bytes, tuple[int, int, int]]:
    """Give a frame's bytes, samples and rate, by the first three bytes of its header."""
    headers = {}
    for version, rates in _RATES.items():
        samples = 1_152 if version == 3 else 576
        for byte in range(16, 240):
            if (rate := byte >> 2 & 3) < 3:
                size = samples * _KILOBITS[version == 3][byte >> 4] * 125 // rates[rate] + (byte >> 1 & 1)
                for unprotected in (0, 1):
                    headers[bytes([0xFF, 0xE2 | version << 3 | unprotected, byte])] = size, samples, rates[rate]
    return headers


_HEADERS = _layer_three_headers()


@dataclass(frozen=True)
class Frames:
    samples: int
    rate: int
    runs: tuple[tuple[int, int], ...]  # of whole frames, from byte to byte
    is_plain: bool  # mono, and with no Xing tag to have its ends trimmed
    flaw: str | None  # why the file looks cut off or damaged

    @property
    def seconds(self) -> float:
        return self.samples / self.rate


def count_frames(content: bytes) -> Frames | None:
    """Give None for what is no MP3."""
    start = _after_tag(content, 0)
    start += len(lead := content[start : start + PADDING_BYTES]) - len(lead.lstrip(b"\0"))
    if (first := _HEADERS.get(content[start : start + 3])) is None:
        return None
    position, frames, end, edges = start, 0, len(content), [start]
    while position < end:
        if header := _HEADERS.get(content[position : position + 3]):
            if header[2] != first[2]:
                raise ItemFault("undecodable", "Its sample rate changes midway.")
            if position + header[0] > end:
                break
            position, frames = position + header[0], frames + 1
        elif (after := _after_tag(content, position)) > position:
            edges += position, after
            position = after
        else:
            break
    rest, claimed, flaw = content[position:], _claimed_frames(content[start : start + 64]), None
    if header and rest:
        flaw = "It ends in the middle of an MP3 frame."
    elif rest.strip(b"\0\r\n") or len(rest) > PADDING_BYTES:
        flaw = f"Its MP3 frames break off at byte {position:,} of {end:,}."
    elif frames < claimed:
        flaw = f"It has {frames:,} of the {claimed:,} MP3 frames that its header counts."
    runs = tuple(zip(edges[::2], [*edges[1::2], position], strict=True))
    return Frames(
        frames * first[1], first[2], runs, frames > 0 and not claimed and content[start + 3] >> 6 == MONO, flaw
    )


def decode(content: bytes, frames: Frames, repairs: set[str]) -> tuple[np.ndarray, int]:
    """Give one channel, whose peaks may pass full scale."""
    content = bare(content, frames)
    if frames.is_plain and len(samples := ffmpeg.decode_mono_frames(content)) == frames.samples:
        return samples, frames.rate
    # Not libsndfile, which guesses a length from the first frame and stops there.
    channels = ffmpeg.decode(content, "mp3", frames.seconds + 1, repairs)[0]
    if len(channels) < max(frames.samples - UNDECODED_SAMPLES, 1):
        seconds = len(channels) / frames.rate
        raise ItemFault("undecodable", f"Only {seconds:.2f} s of its {frames.seconds:.2f} s can be decoded.")
    return mono(channels, repairs), frames.rate


def bare(content: bytes, frames: Frames) -> bytes:
    """Leave only the frames, for FFmpeg stops at whatever lies between or after them."""
    return b"".join(content[start:end] for start, end in frames.runs)


def _after_tag(content: bytes, position: int) -> int:
    if content.startswith(b"TAG", position):
        return position + 128
    if content.startswith(b"APETAGEX", position):
        return position + 32 + int.from_bytes(content[position + 12 : position + 16], "little")
    if content.startswith(b"LYRICSBEGIN", position):
        return last.end() if (last := _LYRICS_END.search(content, position)) else position
    if not content.startswith(b"ID3", position) or len(tag := content[position : position + 10]) < 10:
        return position
    footer = 10 if tag[5] & 0x10 else 0
    return (
        position
        + 10
        + footer
        + sum((byte & 0x7F) << shift for byte, shift in zip(tag[6:], (21, 14, 7, 0), strict=True))
    )


def _claimed_frames(frame: bytes) -> int:
    tag = max(frame.find(b"Xing"), frame.find(b"Info"))
    has_count = tag > 0 and int.from_bytes(frame[tag + 4 : tag + 8]) & 1
    return int.from_bytes(frame[tag + 8 : tag + 12]) if has_count else 0
