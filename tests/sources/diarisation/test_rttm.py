import unicodedata
import zipfile

import pytest
from pyannote.database.util import load_rttm
from support.corpora import corpus
from support.meetings import heard_from, read, regions, rttm, said, write_tree

from boss_data import BossDataError

CLEAN = rttm("0003", (1.5, 2.25, "Zoé"), (0.5, 1.0, "B"))
TURNS = [(0.5, 1.5, "B", ""), (1.5, 3.75, "Zoé", "")]


def faults(folder, files):
    return {one.id: one.fault and one.fault.reason for one in read(write_tree(folder, files))}


def test_all_of_voxconverse_is_read_as_pyannote_reads_it():
    recordings = read(corpus("voxconverse-rttm"))
    assert len(recordings) == 216
    assert {(one.split, one.fault.check) for one in recordings} == {("validation", "missing")}


def test_voxconverses_turns_are_pyannotes(tmp_path):
    paths = sorted(corpus("voxconverse-rttm").rglob("*.rttm"))
    write_tree(
        tmp_path, {"all.rttm": "".join(path.read_text() for path in paths)} | {f"{p.stem}.wav": "" for p in paths}
    )
    expected = load_rttm(tmp_path / "all.rttm")
    assert {one.id: [turn[:3] for turn in said(one)] for one in read(tmp_path)} == {
        id: sorted((round(span.start, 6), round(span.end, 6), who) for span, _, who in turns.itertracks(True))
        for id, turns in expected.items()
    }


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(" <NA>\n", "\n"),
        CLEAN.replace(" <NA> <NA>\n", "\r\n"),
        CLEAN.replace(" <NA> <NA>\n", " 0.87 <NA>\n"),
        f"Meeting 2\n;; a comment\nSPKR-INFO 0003 1 <NA> <NA> <NA> unknown B <NA>\n\n{CLEAN}",
        CLEAN.replace("SPEAKER 0003 1", "speaker   0003\t0"),
        *(CLEAN.replace(" ", mark) for mark in "\t,;"),
        *(CLEAN.replace(".", ",").replace(" ", mark) for mark in " ;"),
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-8-sig", "cp1252")),
        unicodedata.normalize("NFD", CLEAN),
    ],
    ids=range(14),
)
def test_a_file_as_people_write_it_reads_as_a_clean_one(tmp_path, content):
    [recording] = read(write_tree(tmp_path, {"ref.txt": content, "0003.wav": 1}))
    assert (recording.id, recording.fault, said(recording)) == ("0003", None, TURNS)


def test_spaces_in_an_id_or_a_speaker_shift_no_field(tmp_path):
    files = {
        "a.rttm": rttm("call 2", (1, 2, "Speaker 1"), (4, 1, "Speaker 2")),
        "a.uem": "call 2 1 0 9",
        "call 2.wav": 1,
    }
    [recording] = read(write_tree(tmp_path, files))
    assert (said(recording), regions(recording)) == ([(1, 3, "Speaker 1", ""), (4, 5, "Speaker 2", "")], [(0, 9)])


@pytest.mark.parametrize(
    "line", ["SPEAKER a 1 2.0", "SPEAKER a 1 x 1 <NA> <NA> A <NA>", "SPEAKER a 1 1 1 <NA> <NA> <NA>"]
)
def test_a_broken_line_rejects_its_recording_alone(tmp_path, line):
    found = faults(tmp_path, {"x.rttm": f"{CLEAN}{rttm('a', (0, 1, 'A'))}{line}", "a.wav": 1, "0003.wav": 1})
    assert found["0003"] is None
    assert found["a"].startswith("Line 4 of x.rttm")


def test_a_line_that_is_of_no_recording_stops_the_build(tmp_path):
    with pytest.raises(BossDataError, match=r"Line 1 of x\.rttm"):
        faults(tmp_path, {"x.rttm": CLEAN[14:]})


@pytest.mark.parametrize(
    ("id", "names"),
    [
        ("0003.cha", ["0003.mp3"]),
        ("ES2004a", ["ES2004a.Mix-Headset.wav"]),
        ("café", [unicodedata.normalize("NFD", "CAFÉ.WAV")]),
        ("a", ["a.wav", "a.mp3", "a.clean.wav"]),
    ],
)
def test_audio_is_found_under_the_names_that_people_give_it(tmp_path, id, names):
    [recording] = read(write_tree(tmp_path, {"x.rttm": rttm(id, (0, 1, "A"))} | dict.fromkeys(names, 1)))
    assert heard_from(recording) == names[:1]


def test_a_doubt_about_audio_or_turns_rejects_and_a_plain_repeat_does_not(tmp_path):
    turn = (0, 1, "A")
    files = {"ref.rttm": "".join(rttm(id, turn) for id in ("a", "b", "c", "d", "d.1")), "c.rttm": rttm("c", turn)}
    files |= {"sys.rttm": rttm("b", (0, 2, "A"))} | dict.fromkeys(
        ["near/a.wav", "far/a.wav", "b.wav", "c.wav", "d.1.wav"], 1
    )
    found = faults(tmp_path, files)
    assert "far/a.wav, near/a.wav" in found["a"]
    assert "ref.rttm and sys.rttm disagree" in found["b"]
    assert (found["c"], found["d"], found["d.1"]) == (None, "No audio file has its name.", None)


def test_splits_come_from_names(tmp_path):
    places = {"a": "x.TRAIN.rttm", "b": "development/b.rttm", "c": "eval/c.rttm", **dict.fromkeys("def", "latest.rttm")}
    files = {name: "".join(rttm(id, (0, 1, "A")) for id in places if places[id] == name) for name in places.values()}
    files |= {"dev.lst": "e\n"} | dict.fromkeys(["a.wav", "b.wav", "c.wav", "d.wav", "e.wav", "train/f.wav"], 1)
    assert [(one.id, one.split) for one in read(write_tree(tmp_path / "corpus", files))] == [
        ("a", "train"), ("f", "train"), ("b", "validation"), ("e", "validation"), ("c", "test"), ("d", "test")
    ]  # fmt: skip


def test_one_id_in_two_splits_is_two_recordings_or_a_leak(tmp_path):
    files = {
        f"{split}/all.rttm": rttm("1", (0, n, "A")) + rttm("2", (0, 1, "A"))
        for n, split in enumerate(["train", "test"], 1)
    }
    found = read(write_tree(tmp_path / "corpus", files | {"train/1.wav": 1, "test/1.wav": 1, "2.wav": 1}))
    assert [one.fault and one.fault.check for one in found] == [None, "leak", None, None]
    assert [(one.tracks[0].path.parent.name, said(one)[0][1]) for one in found[::2]] == [("train", 1), ("test", 2)]


def test_a_zip_is_read_in_place_and_nothing_is_written(tmp_path):
    source = write_tree(tmp_path / "a" / "b", {"0003.wav": 1})
    with zipfile.ZipFile(source / "labels.zip", "w") as archive:
        archive.writestr("../../escaped.rttm", CLEAN)
    before = set(tmp_path.rglob("*"))
    assert said(read(source)[0]) == TURNS
    assert set(tmp_path.rglob("*")) == before


def test_an_accent_far_down_a_long_file_is_read_right(tmp_path):
    files = {"a.rttm": rttm("0003", (0, 1, "A")) * 9_000 + CLEAN, "0003.wav": 1}
    assert said(read(write_tree(tmp_path, files))[0])[-1] == TURNS[-1]


def test_lists_outrank_the_sources_name_and_a_copy_of_evaluation_audio_is_a_leak(tmp_path):
    files = {
        "all.rttm": "".join(rttm(id, (0, 1, "A")) for id in "abcd"),
        "train.lst": "a.wav\nb\nd\n",
        "test.lst": "b\nc",
    }
    source = write_tree(tmp_path / "training-data", files | {"a.wav": 1, "b.wav": 1, "c.wav": 1})
    (source / "d.wav").write_bytes((source / "c.wav").read_bytes())
    assert [(one.id, one.split, one.fault and one.fault.check) for one in read(source)] == [
        ("a", "train", None), ("b", "train", "leak"), ("d", "train", "leak"), ("b", "test", None), ("c", "test", None)
    ]  # fmt: skip


def test_a_confidence_makes_no_speaker_and_a_channel_picks_its_turns(tmp_path):
    lines = [
        f"SPEAKER a {side} {at} 1 <NA> <NA> A {score} <NA>\n"
        for at, (side, score) in enumerate([(1, 0.9), (1, 1), (2, "1e-3")])
    ]
    source = write_tree(
        tmp_path, {"a.rttm": "".join(lines), "a.wav": 1, "README.txt": f"Version 1.2 has 3\nfiles:\n{CLEAN[:50]}"}
    )
    assert [turn[2] for turn in said(read(source)[0])] == ["A"] * 3
    assert said(read(source, mic="2")[0]) == [(2, 3, "A", "")]


@pytest.mark.parametrize("line", ["SPEAKER my rec 1 2.0", "SPEAKR my rec 1 2.0 1.0 <NA> <NA> A"])
def test_a_broken_line_is_charged_to_the_id_that_it_holds(tmp_path, line):
    found = faults(tmp_path, {"x.rttm": rttm("my rec", (0, 1, "A")) + line, "my rec.wav": 1})
    assert {id: reason[:6] for id, reason in found.items()} == {"my rec": "Line 2"}


def test_a_number_that_may_be_a_confidence_or_a_names_end_is_not_guessed(tmp_path):
    lines = "".join(f"SPEAKER a 1 {at} 1 <NA> <NA> A {at} <NA>\n" for at in (10, 50))
    assert "may be a confidence" in faults(tmp_path, {"a.rttm": lines, "a.wav": 1})["a"]


@pytest.mark.parametrize(
    ("rttm_name", "others", "source", "split"),
    [
        ("test/staff_training.rttm", {}, "corpus", "test"),
        ("test/staff_training/staff_training.rttm", {}, "corpus", "test"),
        ("test/staff_training/mix.rttm", {}, "corpus", "test"),
        ("staff_training.rttm", {}, "test", "test"),
        ("staff_training.rttm", {"dev.lst": "staff_training"}, "corpus", "validation"),
        ("dev/notes_on_training.rttm", {}, "corpus", "validation"),
        ("staff_training.rttm", {}, "corpus", "train"),
        ("eval_2020/train.rttm", {}, "corpus", "train"),
    ],
)
def test_a_recordings_own_name_decides_its_split_only_if_nothing_else_does(tmp_path, rttm_name, others, source, split):
    files = {rttm_name: rttm("staff_training", (0, 1, "A")), "staff_training.wav": 1, **others}
    assert [one.split for one in read(write_tree(tmp_path / source, files))] == [split]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Hélène", "cp1252"), ("Frédéric", "cp1252"), ("Noël", "cp1252"), ("王小明", "gbk")]
)
def test_a_short_file_keeps_its_speakers_names(tmp_path, name, encoding):
    files = {"a.rttm": rttm("a", (0, 1, name), (1, 1, "B")).encode(encoding), "a.wav": 2}
    assert read(write_tree(tmp_path, files))[0].turns[0].speaker == name
