"""Find the one shift of timbre that makes all voices clearest to Whisper in a dialect, by gradient descent.

It moves only along the ways in which Kokoro's own voices of one sex differ, and touches no sound, tone or length.
STYLES is as for design_voices.py. Judge the result with measure_intelligibility.py --tuning: a lower loss here has
not meant fewer errors for the dialects of Mandarin.
"""

import argparse
import json
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

import listening
import numpy as np
import torch
from design_voices import TIMBRE
from planted_faults import bank_held_out
from torch import Tensor
from torchaudio.functional import resample

from boss_data.qc.asr.judgement import PROMPTS
from boss_data.qc.asr.loading import loaded
from boss_data.qc.asr.whisper import SAMPLE_RATE
from boss_data.sources.texts import CHITCHAT_BANK, read_sentences
from boss_data.speech.engine import Line, Setup
from boss_data.speech.kokoro import engine, layers, vocoder
from boss_data.speech.kokoro.voices import built_in_voices
from boss_data.speech.phonology.markup import without_readings

DIRECTIONS, FURTHEST = 40, 4.0  # in standard deviations of the stock voices
CLIPS_A_STEP, STEPS_AVERAGED = 5, 4
LEAST_PROBABILITY = 0.03  # so that a few hopeless characters do not steer


def directions(styles: Path) -> Tensor:
    timbres = {path.stem: np.fromfile(path, np.float32).reshape(-1, 256)[TIMBRE] for path in styles.glob("??_*.bin")}
    by_sex = [np.stack([timbres[name] for name in sorted(timbres) if name[1] == sex]) for sex in "fm"]
    _, sizes, ways = np.linalg.svd(np.concatenate([own - own.mean(axis=0) for own in by_sex]), full_matrices=False)
    return torch.tensor(sizes[:DIRECTIONS, None] * ways[:DIRECTIONS] / len(timbres) ** 0.5).float()


def snake(x: Tensor, norm: layers.StyleNorm, alpha: Tensor, style: Tensor, padding: layers.Padding) -> Tensor:
    """The vocoder's own works in place, and so has no gradient."""
    normal = norm(x, style, padding)
    return normal + (normal * alpha).sin().square() / alpha


def say(kokoro: engine.Kokoro, line: Line, shift: Tensor) -> Tensor:
    synthesiser = engine.synthesiser(kokoro)
    [score] = synthesiser._score(list(kokoro.script(line).utterances))
    inputs = score.sounds.clone()[score.token_of_frame], torch.tensor(score.pitch), torch.tensor(score.energy)
    padding = layers.Padding.of([len(score.token_of_frame)], len(score.token_of_frame), synthesiser.device)
    [samples] = synthesiser.network.vocoder(*(x[None] for x in (*inputs, score.timbre.clone() + shift)), padding)
    samples = resample(samples, vocoder.SAMPLE_RATE, SAMPLE_RATE)
    return torch.nn.functional.pad(0.06 * samples / samples.std(), (0, SAMPLE_RATE // 4))


def doubt(model: Any, processor: Any, samples: Tensor, text: str, dialect: str) -> Tensor:
    """Whisper's loss on the right characters, through its own features written again in torch."""
    window = torch.nn.functional.pad(samples, (0, 30 * SAMPLE_RATE - len(samples)))
    spectrum = torch.stft(window, 400, 160, window=torch.hann_window(400), return_complex=True)[:, :-1]
    filters = torch.tensor(processor.feature_extractor.mel_filters).float().T
    mel = (filters @ torch.view_as_real(spectrum).square().sum(-1)).clamp(min=1e-10).log10()
    features = (torch.maximum(mel, mel.max() - 8) + 4) / 4

    tokenizer, prompt = processor.tokenizer, f"<|startofprev|> {PROMPTS[dialect]}" if dialect in PROMPTS else ""
    start, words = (
        tokenizer.encode(part, add_special_tokens=False)
        for part in (f"{prompt}<|startoftranscript|><|zh|><|transcribe|><|notimestamps|>", text)
    )
    logits = model(features[None].to(model.dtype), decoder_input_ids=torch.tensor([start + words])).logits[0]
    right = logits[len(start) - 1 : -1].float().softmax(-1)[range(len(words)), words]
    return -(right[[tokenizer.decode([word]) not in ",?!。" for word in words]] + LEAST_PROBABILITY).log().mean()


def tune(styles: Path, dialect: str, steps: int) -> np.ndarray:
    kokoro, whisper = engine.Kokoro.choose(Setup(SAMPLE_RATE, "cpu")), listening.whisper()
    model, processor = loaded(whisper.checkpoint.folder, whisper.device, whisper.precision)
    texts = [one.wordings[dialect] for one in read_sentences(CHITCHAT_BANK, [dialect]) if one.id not in bank_held_out()]
    ways, amounts, rng, shifts = directions(styles), torch.zeros(DIRECTIONS, requires_grad=True), Random(0), []
    optimiser = torch.optim.Adam([amounts], lr=0.07, betas=(0.8, 0.99))
    for step in range(steps):
        lines = [
            Line(text, dialect, rng.choice(list(built_in_voices().values())))
            for text in rng.sample(texts, CLIPS_A_STEP)
        ]
        text = without_readings("".join(line.text for line in lines)).translate(str.maketrans("，？！", ",?!"))
        loss = doubt(model, processor, torch.cat([say(kokoro, line, amounts @ ways) for line in lines]), text, dialect)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([amounts], 0.3)
        optimiser.step()
        amounts.data *= min(1, FURTHEST / amounts.norm().item())
        shifts.append((amounts @ ways).detach().numpy())
        print(f"Step {step + 1}: {loss.item():.2f}", flush=True)
    return np.mean(shifts[-STEPS_AVERAGED:], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("styles", type=Path, metavar="STYLES")
    parser.add_argument("dialect")
    parser.add_argument("--steps", type=int, default=28)
    parser.add_argument("--out", type=Path, default=engine.TIMBRE_SHIFTS)
    options = parser.parse_args()
    shifts = json.loads(engine.TIMBRE_SHIFTS.read_bytes())
    with (
        mock.patch.object(engine, "_timbre_shifts", dict),
        # Packed layers and steps that work in place leave no gradient.
        mock.patch("torch.backends.mkldnn.is_available", return_value=False),
        mock.patch.object(vocoder, "_snake", snake),
        mock.patch("torch.nn.functional.leaky_relu_", torch.nn.functional.leaky_relu),
    ):
        shift = tune(options.styles, options.dialect, options.steps)
    shifts[options.dialect] = [round(float(value), 4) for value in shift]
    options.out.write_text(json.dumps(shifts, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
