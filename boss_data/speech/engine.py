"""What the pipeline needs of a speech engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from boss_data.manifests.manifest import SpeechModel
from boss_data.speech.voices import Voice


@dataclass(frozen=True)
class Line:
    """A text to say in a dialect and a voice."""

    text: str
    dialect: str
    voice: Voice


@dataclass(frozen=True)
class Speech:
    samples: np.ndarray
    # From an engine that gives a pronunciation: the start and end of each syllable's rhyme, in seconds.
    rhymes: np.ndarray | None = None


class Script(Protocol):
    """A line that an engine has made ready to speak."""

    @property
    def key(self) -> str:
        """A hash of everything that decides the sound."""

    @property
    def pronunciation(self) -> str | None: ...

    @property
    def syllables(self) -> int: ...


EngineScript = TypeVar("EngineScript", bound=Script)


class Engine(Protocol[EngineScript]):
    """Small and picklable. It loads its model when it first speaks, once in each process."""

    @property
    def model(self) -> SpeechModel: ...

    @property
    def sample_rate(self) -> int: ...

    @property
    def lines_at_once(self) -> int:
        """How many lines it should be given together to fill its batches."""

    @property
    def max_workers(self) -> int | None:
        """How many processes it can keep busy, if the cores are not the limit."""

    def speech_origin(self, dialect: str) -> str: ...

    def fetch(self) -> None:
        """Get whatever the model needs onto this machine."""

    def script(self, line: Line) -> EngineScript:
        """Raise ItemFault if the line cannot be said."""

    def speak(self, scripts: Sequence[EngineScript]) -> Iterator[tuple[int, Speech]]:
        """Yield each script's index and speech as soon as they are ready, in any order."""
