"""Plot Whisper's error rate against SNR, and measure each SNR again from the stored audio alone."""

import argparse
import io
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import soundfile

import boss_data

PLOT = Path(__file__).parents[1] / "docs" / "images" / "noise.png"
KINDS = {"white": "White", "babble": "Babble", "speaker": "One speaker", "noise": "Recorded noise"}
KINDS["room.noise"] = "Recorded room and noise"


def snr_of(noisy: np.ndarray, speech: np.ndarray, gain_db: float) -> float:
    speech = speech * 10 ** (gain_db / 20)
    return float(10 * np.log10(np.square(speech).sum() / np.square(noisy - speech).sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("base", "noises", "rooms"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--limit", type=int, default=20)
    given = parser.parse_args()
    options = {"from_": given.base, "noises": given.noises, "rooms": given.rooms, "limit": given.limit, "asr": True}
    with TemporaryDirectory() as out:
        boss_data.build("noise", condition=["clean", "room", *KINDS], out=out, **options)
        rows = boss_data.sql(out, "SELECT config, base_id, gain_db, qc.asr_error, audio.bytes FROM samples").to_pylist()
    audio = {(row["config"], row["base_id"]): soundfile.read(io.BytesIO(row["bytes"]))[0] for row in rows}
    errors, worst = defaultdict(list), 0.0
    for row in rows:
        errors[config := row["config"]].append(row["asr_error"])
        if config.endswith("db"):
            speech = audio["room" if config.startswith("room") else "clean", row["base_id"]]
            measured = snr_of(audio[config, row["base_id"]], speech, row["gain_db"])
            worst = max(worst, abs(measured - int(config.rpartition("_")[2][:-2])))
    print(f"{len(rows)} rows. The SNR furthest from its label is {worst:.3f} dB off.")
    levels, (figure, axes) = range(20, -6, -5), plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for (kind, label), marker in zip(KINDS.items(), "os^Dv", strict=True):
        means = [np.mean(errors[f"{kind}_{level}db"]) for level in levels]
        axes.plot(levels, means, marker=marker, label=label)
        print(f"| {label} | {' | '.join(f'{mean:.2f}' for mean in means)} |")
    axes.axhline(clean := np.mean(errors["clean"]), color="grey", linestyle=":", label="Clean")
    print(f"Clean: {clean:.2f}. The room alone: {np.mean(errors['room']):.2f}.")
    axes.set(xlabel="SNR, dB", ylabel="Whisper-small's character error rate", xlim=(21, -6), ylim=(0, 1))
    axes.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    main()
