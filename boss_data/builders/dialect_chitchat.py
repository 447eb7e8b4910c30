"""BoSS section 5.1: everyday openers, in five dialects and in Mandarin as the control."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from pydantic import Field, field_validator, model_validator

from boss_data.builders import credits
from boss_data.errors import BossDataError, UsageError, first_few
from boss_data.files import sha256_of
from boss_data.manifests.card import Description, as_text
from boss_data.manifests.manifest import Input, Terms
from boss_data.manifests.schema import TEXT, Column
from boss_data.manifests.terms import PROJECT_LICENSE, UNKNOWN, spoken_terms
from boss_data.pipeline.builder import Several, UserPath
from boss_data.pipeline.items import Item, file_safe, interleaved
from boss_data.pipeline.speaking import SpeakingBuilder
from boss_data.sources.texts import CHITCHAT_BANK, Sentence, read_sentences
from boss_data.speech.dialects import DIALECTS, MANDARIN, dialect_named
from boss_data.speech.phonology.characters import simplified
from boss_data.speech.phonology.markup import without_pinyin, without_readings

WORDED = [dialect for dialect in DIALECTS if dialect != MANDARIN]


class DialectChitchat(SpeakingBuilder):
    """Everyday openers, spoken in five Chinese dialects and in Mandarin."""

    name: ClassVar[str] = "dialect-chitchat"
    example: ClassVar[str] = "--dialect cantonese --limit 4"
    balance_columns: ClassVar[tuple[str, ...]] = (*SpeakingBuilder.balance_columns, "topic")

    dialect: Several[str] = Field(
        tuple(DIALECTS), min_length=1, description=f"Repeat to pick among {', '.join(DIALECTS)}. Default: all."
    )
    texts: UserPath | None = Field(
        None, title="FILE", description="Your own sentences: CSV, TSV, JSONL, Parquet, or one a line."
    )
    keep_wording: bool = Field(False, description="Where a dialect has no wording, say the Mandarin with its accent.")

    @field_validator("dialect")
    @classmethod
    def _known_dialects(cls, typed: tuple[str, ...]) -> tuple[str, ...]:
        names = {dialect_named(name).name for name in typed}
        return tuple(name for name in DIALECTS if name in names)

    @model_validator(mode="after")
    def _options_of_texts(self) -> Self:
        if not self.texts and (self.license or self.keep_wording):
            option = "--license" if self.license else "--keep-wording"
            raise UsageError(f"{option} applies to your own sentences. Give them with --texts, or leave it out.")
        return self

    def plan(self) -> Iterator[Item]:
        voices = {dialect: self.voice_turns(dialect) for dialect in self.dialect}
        license = self.terms().license
        for sentence in self._sentences:
            mandarin = without_pinyin(sentence.mandarin)
            for dialect in self.dialect:
                yield self.spoken_item(
                    f"{dialect}-{file_safe(sentence.id)}",
                    dialect,
                    _wording(sentence, dialect),
                    dialect,
                    next(voices[dialect]),
                    item_id=sentence.id,
                    dialect=dialect,
                    wording="dialect" if _has_own_wording(sentence, dialect) else "mandarin",
                    text_mandarin=mandarin,
                    topic=sentence.topic,
                    text_origin="user" if self.texts else "model-written",
                    source=self.texts.name if self.texts else "boss-data chitchat bank",
                    license=license,
                )

    def columns(self) -> Sequence[Column]:
        return [
            *super().columns(),
            Column("item_id", TEXT, "The same in every dialect"),
            Column("dialect", TEXT, "The variety spoken, which is also the config"),
            Column("wording", TEXT, "`dialect`, or `mandarin` where the words are Mandarin's"),
            Column("text_mandarin", TEXT, "The same sentence in Mandarin"),
            Column("topic", TEXT, "What it is about; null if not given"),
        ]

    def inputs(self) -> list[Input]:
        path = str(self.texts.absolute()) if self.texts else None
        return [Input(role="texts", name=self._file.name, sha256=sha256_of(self._file), path=path), *super().inputs()]

    def terms(self) -> Terms:
        return spoken_terms(self.license or (UNKNOWN if self.texts else PROJECT_LICENSE), self.models()[0].license)

    def describe(self, configs: Sequence[str]) -> Description:
        dialects = [config for config in configs if config != MANDARIN]
        texts = (
            f"Whoever built this set supplied the texts, in {as_text(self.texts.name)}."
            if self.texts
            else "The texts and their dialect wordings are model-written. No native speaker has checked them."
        )
        accent_only = [
            dialect
            for dialect in dialects
            if not all(_has_own_wording(sentence, dialect) for sentence in self._sentences[: self.limit])
        ]
        accent_limit = (
            f"Accent only: in {', '.join(accent_only)}, the rows whose `wording` is `mandarin` say Mandarin words "
            "with the dialect's sounds."
        )
        return Description(
            title="Dialect chitchat",
            summary="Everyday conversation openers in synthetic speech, to test whether a speech model understands "
            "a Chinese dialect and answers in it. It follows the method of BoSS, and is not that paper's data.",
            languages=[DIALECTS[dialect].language for dialect in configs],
            tasks=["audio-text-to-text", "automatic-speech-recognition"],
            provenance=[texts, *credits.speech_provenance(self.models()[0])],
            limits=[*([accent_limit] if accent_only else []), *credits.speech_limits(dialects)],
            credit=[credits.BOSS, credits.KOKORO],
        )

    @property
    def _file(self) -> Path:
        return self.texts or CHITCHAT_BANK

    @cached_property
    def _sentences(self) -> list[Sentence]:
        """Read the sentences, and take one from each topic in turn."""
        sentences = read_sentences(self._file, WORDED)
        if not self.keep_wording:
            self._refuse_missing_wording(sentences)
        return interleaved(sentences, lambda sentence: sentence.topic)

    def _refuse_missing_wording(self, sentences: Sequence[Sentence]) -> None:
        gaps = {d: [s.place for s in sentences if d not in s.wordings] for d in self.dialect if d != MANDARIN}
        lacking = [
            dialect if len(places) == len(sentences) else f"{dialect} ({first_few(places, 3)})"
            for dialect, places in gaps.items()
            if places
        ]
        if lacking:
            complete = ",".join(dialect for dialect in self.dialect if not gaps.get(dialect)) or MANDARIN
            raise BossDataError(
                f"{self._file} has no wording for {', '.join(lacking)}, and Mandarin words in a dialect's accent are "
                f"not that dialect. Fill a column named after each, build only what it has with --dialect {complete}, "
                "or add --keep-wording for accent-only rows."
            )


def _wording(sentence: Sentence, dialect: str) -> str:
    if dialect in sentence.wordings:
        return sentence.wordings[dialect]
    # Pinyin such as hang2 is also Jyutping, for another sound.
    return sentence.mandarin if DIALECTS[dialect].reads_pinyin else without_pinyin(sentence.mandarin)


def _has_own_wording(sentence: Sentence, dialect: str) -> bool:
    """Tell whether the words differ from the Mandarin in more than script and punctuation."""
    if dialect not in sentence.wordings:
        return False
    own, mandarin = (
        re.sub(r"\W", "", simplified(without_readings(text)))
        for text in (sentence.wordings[dialect], sentence.mandarin)
    )
    return own != mandarin
