"""Kokoro-82M as one batched synthesiser, the same on a CPU, CUDA and MPS."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torchaudio.transforms import Resample

from boss_data.speech.batching import Budget, batches, in_batches
from boss_data.speech.kokoro import contour
from boss_data.speech.kokoro.layers import STYLE_SIZE, Padding
from boss_data.speech.kokoro.prosody import Prosody
from boss_data.speech.kokoro.tiled_conv import tile_wide_convolutions
from boss_data.speech.kokoro.utterance import Sound, Utterance
from boss_data.speech.kokoro.vocoder import FRAME_SAMPLES, SAMPLE_RATE, Vocoder
from boss_data.speech.packing import pack_linear_layers

TOKEN_BUDGET = 32_768
# A second has 40 frames. The CPU's budget keeps a worker within its share of memory.
GPU_FRAME_BUDGET, CPU_FRAME_BUDGET = 12_000, 720


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.prosody = Prosody()
        self.vocoder = Vocoder()

    @classmethod
    def with_weights(cls, weights: Mapping[str, Tensor]) -> "Network":
        with torch.device("meta"):
            network = cls()
        network.load_state_dict(weights, assign=True)
        return network

    @classmethod
    def with_random_weights(cls, seed: int = 0) -> "Network":
        """Make a network that does the real one's arithmetic, and no speech, where the weights cannot be had."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = cls()
        assert network.prosody.pitch.project.bias is not None
        nn.init.constant_(network.prosody.pitch.project.bias, 150)  # hertz, so that it counts as voiced
        return network

    @classmethod
    def weight_shapes(cls) -> dict[str, tuple[int, ...]]:
        with torch.device("meta"):
            return {name: tuple(weight.shape) for name, weight in cls().state_dict().items()}


@dataclass(frozen=True)
class _Score:
    """An utterance between the two halves of the network."""

    sounds: Tensor  # one row a token
    token_of_frame: np.ndarray
    pitch: np.ndarray
    energy: np.ndarray
    timbre: Tensor
    frames: np.ndarray
    tone_spans: np.ndarray


class Synthesiser:
    """Speaks utterances on a device. It takes the network over, moving it there and changing its layers."""

    def __init__(
        self,
        network: Network,
        device: str = "cpu",
        *,
        batch_size: int = 1,
        precision: str = "float32",
        sample_rate: int = SAMPLE_RATE,
    ) -> None:
        self.device = torch.device(device)
        self.network = network.eval().requires_grad_(False).to(self.device)
        self.network.vocoder.body.run_in(getattr(torch, precision))
        pack_linear_layers(self.network.prosody)
        tile_wide_convolutions(self.network.vocoder)
        for parameter in self.network.parameters():
            if parameter.dim() == 4:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
        self.sample_rate = sample_rate
        # torchaudio's default filter is so short that sibilants fold back below the new Nyquist frequency.
        self.resample = Resample(SAMPLE_RATE, sample_rate, lowpass_filter_width=64).to(self.device)
        # cuDNN plans each convolution again for each new shape, which on a GPU costs more than some padding.
        self.rounds_lengths = self.device.type != "cpu"
        self.token_budget = Budget(batch_size, TOKEN_BUDGET)
        self.frame_budget = Budget(batch_size, CPU_FRAME_BUDGET if device == "cpu" else GPU_FRAME_BUDGET)

    def speak(self, utterances: Sequence[Utterance]) -> Iterator[tuple[int, Sound]]:
        """Yield each utterance's index and sound as its batch finishes."""
        token_counts = [len(utterance.tokens) for utterance in utterances]
        by_index = dict(in_batches(self._score, utterances, token_counts, self.token_budget))
        scores = [by_index[index] for index in range(len(utterances))]
        # A batch is held back until the next is queued, so that the caller encodes it while a GPU works.
        held: list[tuple[int, Sound]] = []
        frame_counts = [self._steps(len(score.token_of_frame)) for score in scores]
        for queued in batches(self._voice, scores, frame_counts, self.frame_budget):
            yield from held
            held = queued
        self._wait()
        yield from held

    def _wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)

    @torch.inference_mode()
    def _score(self, utterances: list[Utterance]) -> list[_Score]:
        prosody = self.network.prosody
        padding = self._padding([len(utterance.tokens) for utterance in utterances])
        tokens = self._padded([np.array(utterance.tokens) for utterance in utterances], padding.steps)
        styles = self._padded([np.array(utterance.style, np.float32) for utterance in utterances], 2 * STYLE_SIZE)
        timbre, manner = styles.split(STYLE_SIZE, dim=1)

        # Durations are rounded, so the 10 bits of cuDNN's default TF32 would change them.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            context, predicted = prosody.read(tokens, manner, padding)
            frames = [
                contour.token_frames(durations[: len(utterance.tokens)], utterance)
                for durations, utterance in zip(predicted.cpu().numpy(), utterances, strict=True)
            ]
            token_of_frame = [np.repeat(np.arange(len(counts)), counts) for counts in frames]
            frame_padding = self._padding([len(indexes) for indexes in token_of_frame])
            curves = prosody.curves(self._by_frame(context, token_of_frame, frame_padding), manner, frame_padding)
            sounds = prosody.sounds(tokens, padding)
        pitches, energies = (curve.cpu().numpy() for curve in curves)

        scores = []
        for row, utterance in enumerate(utterances):
            kept = slice(0, len(token_of_frame[row]))
            pitch, energy, spans = pitches[row, : 2 * kept.stop], energies[row, : 2 * kept.stop], np.empty((0, 2))
            if utterance.tones:
                spans = contour.tone_spans(frames[row], utterance.tones)
                pitch = contour.impose_tones(pitch, spans, utterance)
                energy = contour.even_out(energy, spans) if utterance.even_loudness else energy
                if utterance.tremor:
                    pitch, energy = contour.waver(pitch, energy, utterance.tremor)
                kept = contour.speech_frames(frames[row], utterance.tones)
            steps = slice(2 * kept.start, 2 * kept.stop)
            seconds = (spans - steps.start) * contour.STEP_SECONDS
            scores.append(
                _Score(
                    sounds[row],
                    token_of_frame[row][kept],
                    pitch[steps],
                    energy[steps],
                    timbre[row],
                    frames[row],
                    seconds,
                )
            )
        return scores

    @torch.inference_mode()
    def _voice(self, scores: list[_Score]) -> list[Sound]:
        """On a GPU, the samples arrive only by the next `_wait`."""
        self._wait()
        padding = self._padding([len(score.token_of_frame) for score in scores])
        sounds = pad_sequence([score.sounds for score in scores], batch_first=True)
        # TF32 would round the last layer and the resampling filter as coarsely as float16 does.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            batch = self.network.vocoder(
                self._by_frame(sounds, [score.token_of_frame for score in scores], padding),
                self._padded([score.pitch for score in scores], 2 * padding.steps),
                self._padded([score.energy for score in scores], 2 * padding.steps),
                torch.stack([score.timbre for score in scores]),
                padding,
            )
            arriving = self.resample(batch).to("cpu", non_blocking=batch.is_cuda).numpy()
        return [
            Sound(samples[: frames * FRAME_SAMPLES * self.sample_rate // SAMPLE_RATE], score.frames, score.tone_spans)
            for samples, frames, score in zip(arriving, padding.lengths, scores, strict=True)
        ]

    def _steps(self, longest: int) -> int:
        """Round a batch's length up to a multiple of 32, or of a quarter of the power of two below it."""
        step = max(32, 1 << max(longest.bit_length() - 3, 0)) if self.rounds_lengths else 1
        return math.ceil(longest / step) * step

    def _padding(self, lengths: list[int]) -> Padding:
        return Padding.of(lengths, self._steps(max(lengths)), self.device)

    def _padded(self, arrays: list[np.ndarray], steps: int) -> Tensor:
        batch = np.zeros((len(arrays), steps), arrays[0].dtype)
        for row, array in zip(batch, arrays, strict=True):
            row[: len(array)] = array
        return torch.from_numpy(batch).to(self.device)

    def _by_frame(self, by_token: Tensor, token_of_frame: list[np.ndarray], frames: Padding) -> Tensor:
        return by_token.take_along_dim(self._padded(token_of_frame, frames.steps).unsqueeze(2), dim=1)
