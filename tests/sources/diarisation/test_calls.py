"""CALLHOME and CallFriend in all their forms."""

import re

import pytest
from support.corpora import corpus
from support.meetings import heard_from, read, regions, rttm, said, write_tree

from boss_data.errors import BossDataError
from boss_data.sources.diarisation.talkbank import spoken


def chat(body, language="eng"):
    head = f"@UTF8\n@Begin\n@Languages:\t{language}\n@Participants:\tA Adult, B Adult\n@Media:\t4065, audio\n"
    return f"{head}{body.replace('•', chr(0x15))}\n@End\n"


def test_real_chat_files_have_each_main_tiers_bullets_and_no_others():
    folder = corpus("chat-talkbank-tests") / "good"
    recordings = {one.id: one for one in read(folder, "chat")}
    assert len(recordings) == 13
    for id, recording in recordings.items():
        tiers = re.findall(r"^\*(\w+):\t(.*)", (folder / f"{id}.cha").read_text().replace("\n\t", " "), re.MULTILINE)
        bullets = [(who, *found) for who, tier in tiers for found in re.findall("(.*?)\x15(\\d+)_(\\d+)\x15", tier)]
        expected = [
            (who, 1_000 * int(a), 1_000 * int(b))
            for who, text, a, b in bullets
            if re.search("[a-zA-Z]", re.sub(r"&=\S+", "", text))
        ]
        assert [(turn.speaker, *words[:2]) for turn in recording.turns for words in turn.words] == expected
    assert said(recordings["engn4175"]) == [(94.531, 95.651, "M2", "actually met him")]
    assert said(recordings["depmedia-middle"])[-1][3] == "we need to do something to that wall."
    assert (15.637, 17.163, "REED", "and she says you're getting better already.") in said(recordings["long-features"])


@pytest.mark.parametrize(
    ("tier", "words"),
    [
        ("+< &-uh <I w> [//] 0is ice+cream@s:eng [: gelato] (be)cause xxx +/?", "uh I w ice cream cause?"),
        ("&=laughs (1.5) .", ""),
        ("我们 ↑去 了 。", "我们 去 了。"),
    ],
)
def test_chats_codes_are_not_words(tier, words):
    assert spoken(tier) == words


def test_only_what_is_timed_counts_as_annotated(tmp_path):
    body = "*A:\thi . •60000_61000•\n*B:\tlost words .\n*A:\txxx . •65000_66000•\n*B:\tbye . •68000_69000•"
    [call] = read(write_tree(tmp_path, {"eng/4065.cha": chat(body), "eng/4065.mp3": 1}), "callhome")
    assert said(call) == [(60, 61, "A", "hi."), (65, 66, "A", ""), (68, 69, "B", "bye.")]
    assert (regions(call), call.lost_words) == ([(60, 61), (65, 69)], [61_000_000])


def test_a_call_never_takes_another_languages_audio(tmp_path):
    files = {f"{code}/4065.cha": chat("*A:\tja . •0_900•", code) for code in ("deu", "eng")}
    german, english = read(
        write_tree(tmp_path, files | {"media/deu/4065.mp3": 1, "media/deu/0wav/4065.wav": 1}), "callhome"
    )
    assert (german.id, german.language, german.license, heard_from(german)) == (
        "deu-4065",
        "de",
        "cc-by-nc-sa-3.0",
        ["4065.wav"],
    )
    assert (english.id, english.fault.check) == ("eng-4065", "missing")


def test_the_ldcs_transcripts(tmp_path):
    english = (
        "# Language: English\n\n61.5 63 A: %um &Tufts {laugh} is [[drawn out]] ((sort of))\n2 wrapped <French oui>.\n\n"
        "63.5 64.0 B1: (( )) [static]\n64.0 65.0 B: {breath}\n"
    )
    files = {"transcrpt/evaltest/en_4065.txt": english, "data/evltest/EN_4065.SPH": 1}
    for name, text, encoding in [
        ("ma_0001", "我们 去", "gbk"),
        ("ja_0001", "もしもし 田中", "euc_jp"),
        ("sp_0001", "señor", "latin-1"),
    ]:
        files |= {f"transcrpt/devtest/{name}.txt": f"1.0 2.0 A: {text}".encode(encoding), f"data/devtest/{name}.sph": 1}
    *others, call = read(write_tree(tmp_path, files), "callhome")
    assert [(one.split, one.language, said(one)[0][3]) for one in others] == [
        ("validation", "ja", "もしもし 田中"), ("validation", "cmn", "我们 去"), ("validation", "es", "señor")
    ]  # fmt: skip
    assert said(call) == [(61.5, 63, "A", "um Tufts is sort of 2 wrapped oui."), (63.5, 64, "B1", "")]
    assert (call.split, regions(call), call.license) == ("test", [(61.5, 65)], "LDC user agreement")


def test_the_nist_benchmark(tmp_path):
    files = {"sre2000-key/fullref.rttm": rttm("iaaa", (0, 1, "A")), "data/iaaa.sph": 1}
    [call] = read(write_tree(tmp_path, files), "callhome")
    assert (call.source, call.regions, said(call)) == ("CALLHOME (NIST SRE 2000)", None, [(0, 1, "A", "")])


def test_a_call_never_takes_the_audio_of_a_namesake(tmp_path):
    names = ["English/4065.cha", "German/4065.cha", "CallFriend/4065.cha"]
    files = dict.fromkeys(names, chat("*A:\tja . •0_900•")) | {"English/4065.wav": 1}
    assert [(one.id, heard_from(one)) for one in read(write_tree(tmp_path, files), "callhome")] == [
        ("English-4065", ["4065.wav"]), ("German-4065", [])
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("4065.cha", chat("*A:\ta . •1000_2000•\n*B:\tlost . •0_0•\n*A:\tb . •7000_8000•")),
        ("4065.cha", chat("*A:\ta . •1000_1950•\n*B:\tlost .\n*B:\tc . •1900_2000•\n*A:\tb . •7000_8000•")),
        ("en_4065.txt", "1 2 A: a\n2 7 B: [[skip]]\n7 8 A: b"),
    ],
    ids=range(3),
)
def test_speech_without_times_or_words_is_not_labelled_silence(tmp_path, name, content):
    assert regions(read(write_tree(tmp_path, {name: content}), "callhome")[0]) == [(1, 2), (7, 8)]


@pytest.mark.parametrize("line", ["-0.1 0.4 B: b", ".5 1.5 B: b", "3,0 4,0 B: b"])
def test_a_broken_line_is_not_taken_for_a_wrapped_one(tmp_path, line):
    [call] = read(write_tree(tmp_path, {"en_4065.txt": f"1 2 A: a\n{line}", "en_4065.sph": 1}), "callhome")
    assert call.fault.reason.startswith("Line 2")


def test_chat_files_of_another_corpus_do_not_get_callhomes_name_or_licence(tmp_path):
    body = "@ID:\teng|{}|A|||||Adult|||\n*A:\thi . •0_1000•"
    ours = write_tree(tmp_path / "ours", {"4065.cha": chat(body.format("CallHome")), "4065.mp3": 1})
    assert [(one.source, one.license) for one in read(ours, "callhome")] == [("CALLHOME (TalkBank)", "cc-by-nc-sa-3.0")]
    other = write_tree(tmp_path / "nursery", {"4065.cha": chat(body.format("Brown")), "4065.mp3": 1})
    with pytest.raises(BossDataError, match=r'"Brown".*--corpus chat'):
        read(other, "callhome")
    [recording] = read(other, "chat")
    assert (recording.source, recording.license, recording.domain) == ("nursery", "unknown", None)
    assert said(recording) == [(0, 1, "A", "hi.")]


def test_the_ldcs_re_release_is_named(tmp_path):
    files = {"data/flac/ja_0696.flac": 1, "data/transcripts/updated/ja_0696.tsv": "", "docs/calldata.tbl": ""}
    with pytest.raises(BossDataError, match="LDC2026S02"):
        read(write_tree(tmp_path, files), "callhome")
