"""The clip that an engine speaks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boss_data.audio import codec
from boss_data.errors import ItemFault
from boss_data.pipeline.cache import ClipCache
from boss_data.pipeline.items import Rendered
from boss_data.speech.engine import Engine, Line, Script


@dataclass(frozen=True)
class Speak:
    line: Line
    engine: Engine[Any]
    cache: ClipCache

    @classmethod
    def render(cls, clips: Sequence["Speak"]) -> list[Rendered | ItemFault]:
        results: dict[int, Rendered | ItemFault] = {}
        unspoken: dict[Engine[Any], dict[int, Script]] = defaultdict(dict)
        for index, clip in enumerate(clips):
            try:
                script = clip.engine.script(clip.line)
            except ItemFault as fault:
                results[index] = fault
                continue
            if flac := clip.cache.get(script.key):
                results[index] = _rendered(flac, script, reused=True)
            else:
                unspoken[clip.engine][index] = script
        for engine, scripts in unspoken.items():
            indexes = list(scripts)
            for position, samples in engine.speak(list(scripts.values())):
                index = indexes[position]
                results[index] = clips[index]._keep(samples, scripts[index])
        return [results[index] for index in range(len(clips))]

    def _keep(self, samples: np.ndarray, script: Script) -> Rendered | ItemFault:
        try:
            flac = codec.encode(samples, self.engine.sample_rate)
        except ItemFault as fault:
            return fault
        self.cache.put(script.key, flac)
        return _rendered(flac, script)


def _rendered(flac: bytes, script: Script, *, reused: bool = False) -> Rendered:
    return Rendered(flac, script.syllables, {"pronunciation": script.pronunciation}, reused)
