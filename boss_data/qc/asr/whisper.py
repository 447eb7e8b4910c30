"""Whisper through transformers. Each clip has a window to itself, so no verdict depends on its neighbours."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch

from boss_data.audio.resampling import resampled
from boss_data.errors import BossDataError, first_few
from boss_data.manifests.quality import Recogniser
from boss_data.qc.asr.checkpoint import Checkpoint
from boss_data.qc.asr.judgement import Ear
from boss_data.speech.batching import Budget, in_batches
from boss_data.speech.devices import choose_device, describe_device, fastest_precision, usual_batch_size

# Raise this when the same model would give other words for the same audio.
HEARING_VERSION = 1
SAMPLE_RATE = 16_000
# Whisper takes 30 seconds, but stops early on so much unbroken Chinese.
LONGEST_WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS = 20, 8
# Twice what fast speech needs. It ends the loops that Whisper falls into on noise.
TOKENS_A_SECOND, SPARE_TOKENS = 18, 16


@dataclass(frozen=True)
class Whisper:
    """Small and picklable. It loads its model when it first listens, once in each process."""

    checkpoint: Checkpoint
    device: str
    precision: str
    batch_size: int

    @classmethod
    def choose(cls, model: str, device: str = "auto", batch_size: int | None = None) -> "Whisper":
        device = choose_device(device)
        batch_size = batch_size or usual_batch_size(device)
        return cls(Checkpoint.find(model), device, fastest_precision(device), batch_size)

    @property
    def recogniser(self) -> Recogniser:
        found, device = self.checkpoint, describe_device(self.device)
        return Recogniser(
            name=found.name, revision=found.revision, sha256=found.sha256, device=device, precision=self.precision
        )

    def key(self, audio_hash: str, ear: Ear) -> str:
        """Hash everything that decides a transcript."""
        files = self.checkpoint.sha256, self.checkpoint.settings_sha256
        model = files, describe_device(self.device), self.precision, self.batch_size > 1
        return hashlib.sha256(repr((HEARING_VERSION, model, ear, audio_hash)).encode()).hexdigest()

    def transcribe(self, clips: Sequence[tuple[np.ndarray, int]], ears: Sequence[Ear]) -> Iterator[tuple[int, str]]:
        """Take samples with their rates, and yield each clip's index and words as soon as they are ready."""
        windows = [cut_at_pauses(resampled(samples, rate, SAMPLE_RATE)) for samples, rate in clips]
        places: dict[Ear, list[tuple[int, int]]] = defaultdict(list)
        for index, ear in enumerate(ears):
            places[ear] += [(index, part) for part in range(len(windows[index]))]
        heard: list[dict[int, str]] = [{} for _ in clips]
        for ear, own in places.items():
            jobs = [windows[index][part] for index, part in own]
            for position, words in in_batches(partial(self._decode, ear), jobs, [1] * len(jobs), _budget(self)):
                index, part = own[position]
                heard[index][part] = words
                if len(heard[index]) == len(windows[index]):
                    yield index, " ".join(words for _, words in sorted(heard[index].items())).strip()

    @torch.inference_mode()
    def _decode(self, ear: Ear, windows: list[np.ndarray]) -> list[str]:
        model, processor = loaded(self)
        features = processor.feature_extractor(
            windows, sampling_rate=SAMPLE_RATE, return_tensors="pt", device=self.device
        ).input_features
        limits = [SPARE_TOKENS + TOKENS_A_SECOND * len(window) // SAMPLE_RATE for window in windows]
        tokens = model.generate(
            features.to(self.device, model.dtype),
            language=ear.language,
            task="transcribe",
            prompt_ids=processor.get_prompt_ids(ear.prompt, return_tensors="pt").to(self.device)
            if ear.prompt
            else None,
            num_beams=1,
            return_timestamps=False,
            force_unique_generate_call=True,
            max_new_tokens=max(limits),
        ).tolist()
        start = model.generation_config.no_timestamps_token_id
        spoken = (row[row.index(start) + 1 :][:limit] for row, limit in zip(tokens, limits, strict=True))
        return [processor.tokenizer.decode(row, skip_special_tokens=True).strip() for row in spoken]


def cut_at_pauses(samples: np.ndarray) -> list[np.ndarray]:
    """Cut a long clip into windows, each ending at the quietest tenth of a second that it can."""
    windows, step = [], SAMPLE_RATE // 10
    while len(samples) > (longest := LONGEST_WINDOW_SECONDS * SAMPLE_RATE):
        # Stopping short of the end leaves no sliver, on which Whisper would invent words.
        first, last = SHORTEST_WINDOW_SECONDS * SAMPLE_RATE, longest - 2 * SAMPLE_RATE
        cut = first + step * int(samples[first:last].reshape(-1, step).var(axis=1).argmin()) + step // 2
        windows.append(samples[:cut])
        samples = samples[cut:]
    return [*windows, samples]


@lru_cache(maxsize=1)
def _budget(whisper: Whisper) -> Budget:
    return Budget(whisper.batch_size, whisper.batch_size)


@lru_cache(maxsize=1)
def loaded(whisper: Whisper) -> tuple[Any, Any]:
    import transformers
    from safetensors import SafetensorError

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = whisper.checkpoint.folder
    try:
        processor = transformers.WhisperProcessor.from_pretrained(folder, local_files_only=True)
        network: Any = transformers.WhisperForConditionalGeneration
        model, loading = network.from_pretrained(
            folder,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
            dtype=getattr(torch, whisper.precision),
            # On a CPU, torch's fused attention takes twice as long in bfloat16 as plain products do.
            attn_implementation="eager" if whisper.precision == "bfloat16" else "sdpa",
        )
        if loading["missing_keys"]:  # transformers would fill them with random numbers
            raise ValueError(f"it lacks {first_few(sorted(loading['missing_keys']), 2)}.")
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BossDataError(f"The Whisper model in {folder} is damaged or incomplete: {cause}") from None
    return model.to(whisper.device).eval(), processor
