"""Give Whisper-small's character error rate on sentences not used in tuning, across the default pool of voices."""

import argparse
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import listening
import numpy as np

from boss_data.audio import codec
from boss_data.builders import DialectChitchat
from boss_data.errors import ItemFault
from boss_data.pipeline.executors import LocalWorkers, affordable_workers
from boss_data.pipeline.items import Item
from boss_data.pipeline.speak import Speak
from boss_data.speech.kokoro.engine import synthesiser

DATA = Path(__file__).parent / "data"
HELD_OUT = DATA / "held_out.tsv"


def hear_built(clip: Speak) -> str:
    [rendered] = Speak.render([clip])
    if isinstance(rendered, ItemFault):
        raise rendered
    return listening.transcribe(codec.decode(rendered.flac)[0], clip.line.dialect)


def hear_stock(styles: Path, clip: Speak) -> str:
    """Say the same phonemes as Kokoro's makers would: in one of their voices, with its own pitch and pace."""
    [utterance] = clip.engine.script(clip.line).utterances
    style = np.fromfile(styles, np.float32).reshape(-1, 256)[len(utterance.tokens) - 3]
    [(_, sound)] = synthesiser(clip.engine).speak([replace(utterance, tones=(), speed=1, style=tuple(style.tolist()))])
    return listening.transcribe(sound.samples, clip.line.dialect)


def planned(dialect: str, texts: Path | None) -> list[Item]:
    return list(DialectChitchat(texts=texts, dialect=(dialect,), device="cpu").plan())


def sentence_sets(tuning: bool) -> Iterator[tuple[str, list[Item]]]:
    unused = (DATA / "bank_held_out.txt").read_text().split()
    if not tuning:
        yield "bank_held_out.txt", [item for item in planned("mandarin", None) if item.columns["item_id"] in unused]
    texts = DATA / "tuning.tsv" if tuning else HELD_OUT
    yield from ((texts.name, planned(dialect, texts)) for dialect in ("mandarin", "cantonese"))


def report(name: str, items: Sequence[Item], voices: object, heard: Sequence[str]) -> None:
    pairs = [(item.columns["text"], transcript) for item, transcript in zip(items, heard, strict=True)]
    errors = [listening.character_error_rate(*pair) for pair in pairs]
    spread = statistics.stdev(errors) / len(errors) ** 0.5
    alike = statistics.mean(listening.homophone_share(*pair) for pair in pairs)
    cells = [items[0].config, name, len(items), voices, f"{statistics.mean(errors):.3f} ± {spread:.3f}"]
    print(f"| {' | '.join(map(str, cells))} | {f'{alike:.3f}' if items[0].config == 'mandarin' else ''} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--stock", type=Path, metavar="VOICE.bin", help="also measure Mandarin in one of Kokoro's voices"
    )
    parser.add_argument("--tuning", action="store_true", help="use the tuning sentences, and print what was heard")
    options = parser.parse_args()
    listening.converted_whisper()
    print("| Dialect | Sentences | Clips | Voices | CER | Of which homophones |")
    with LocalWorkers(affordable_workers()) as workers:
        for name, items in sentence_sets(options.tuning):
            clips = [item.audio for item in items]
            heard = list(workers.map(hear_built, clips))
            if options.tuning:
                print(*(f"{item.columns['text']} {words}" for item, words in zip(items, heard, strict=True)), sep="\n")
            report(name, items, len({item.columns["speaker"] for item in items}), heard)
            if options.stock and items[0].config == "mandarin":
                report(name, items, options.stock.stem, list(workers.map(partial(hear_stock, options.stock), clips)))


if __name__ == "__main__":
    import measure_intelligibility  # workers find their jobs by module name, which cannot be __main__

    measure_intelligibility.main()
