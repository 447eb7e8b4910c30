"""A clip as the report embeds it: its start as sound, and a picture of that."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from boss_data.audio import codec
from boss_data.audio.resampling import resampled
from boss_data.manifests.rows import Row

RATE, MOST_SECONDS = 16_000, 12
FRAME, COLUMNS, RANGE_DB = 400, 480, 70
_COLOURS = [(8, 10, 35), (70, 25, 110), (185, 55, 105), (250, 145, 55), (252, 250, 190)]  # quiet to loud
_STOPS = np.linspace(0, 255, len(_COLOURS))
_PALETTE = np.stack([np.interp(range(256), _STOPS, channel) for channel in zip(*_COLOURS, strict=True)], axis=1)


@dataclass(frozen=True)
class ShownClip:
    row: Row
    sound: str  # data URLs
    spectrogram: str
    shortened: bool
    lanes: dict[str, list[tuple[float, float]]]  # each speaker's turns, as shares of the row

    @classmethod
    def of(cls, row: Row) -> "ShownClip":
        samples, rate = codec.decode(row.pop("audio")["bytes"], MOST_SECONDS)
        start = resampled(samples, rate, RATE)
        sound, picture = _data_url("audio/flac", codec.encode(start, RATE)), _data_url("image/jpeg", _picture(start))
        return cls(row, sound, picture, row["duration"] > MOST_SECONDS, _lanes(row))


def _lanes(row: Row) -> dict[str, list[tuple[float, float]]]:
    lanes: dict[str, list[tuple[float, float]]] = {}
    for segment in row.get("segments") or ():
        own = lanes.setdefault(segment["speaker"], [])
        start, end = segment["start"] / row["duration"], segment["end"] / row["duration"]
        # What cannot be seen apart is drawn as one, so that a long row's timeline stays small.
        own.append((own.pop()[0] if own and start - own[-1][1] < 1 / COLUMNS else start, end))
    return lanes


def _picture(samples: np.ndarray) -> bytes:
    frames = sliding_window_view(np.pad(samples, FRAME // 2), FRAME)
    frames = frames[np.linspace(0, len(frames) - 1, COLUMNS).astype(int)]
    decibels = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(FRAME))) + 1e-6).T[::-1]
    loudness = np.clip((decibels - max(decibels.max(), 0)) / RANGE_DB + 1, 0, 1)
    encoded = io.BytesIO()
    Image.fromarray(_PALETTE.astype(np.uint8).take((loudness * 255).astype(np.uint8), axis=0)).save(
        encoded, "JPEG", quality=80
    )
    return encoded.getvalue()


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
