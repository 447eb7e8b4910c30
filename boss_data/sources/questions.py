"""Questions with their accepted answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from boss_data.errors import BossDataError
from boss_data.sources.choices import is_list, may_be_several, read_choices
from boss_data.sources.texts import Sentence, read_sentences

HEADINGS = ("answers", "answer")


@dataclass(frozen=True)
class Question(Sentence):
    answers: Sequence[Sequence[str]] = ()  # alternatives, each of parts that must all appear


def read_questions(
    path: Path, dialects: Sequence[str] = (), *, others: Sequence[str] = (), needs_answers: bool = True
) -> list[Question]:
    sentences = read_sentences(path, dialects, [*HEADINGS, *others], lists=HEADINGS)
    if needs_answers and not any(sentence.cells.keys() & HEADINGS for sentence in sentences):
        raise BossDataError(f'{path} has nothing under "answers". Give it that column, with cells such as 北京|北平.')
    return [Question(**vars(one), answers=_answers(one, f"{path}, {one.place},")) for one in sentences]


def _answers(sentence: Sentence, place: str) -> list[list[str]]:
    if len(cells := [sentence.cells[name] for name in HEADINGS if name in sentence.cells]) > 1:
        raise BossDataError(f'{place} has both "answer" and "answers". Keep one.')
    cell = next(iter(cells), "")
    answers = read_choices(cell, place, joiner="[&＆]")
    parts = (part for answer in answers for part in answer if not is_list(cell) or "|" in part)
    if unclear := next((part for part in parts if may_be_several(part)), None):
        raise BossDataError(
            f'{place} has the answer "{unclear[:60]}", which may be one answer or several. Write a|b if either will '
            'do, a&b if both are needed, or ["a，b"] if it is one answer as it stands.'
        )
    return answers
