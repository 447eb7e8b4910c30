"""Latin words and letters, as Chinese speakers say them. Every dialect shares these readings."""

from boss_data.speech.phonology.syllables import Syllable, Unreadable, Word

# Each syllable is onset, dot, rhyme and tone.
LETTERS = {
    "a": ".ei55", "b": "p.i55", "c": "s.ei55", "d": "t.i55", "e": ".i55", "f": ".ɛ55 f.u2", "g": "tɕ.i55",
    "h": ".ei55 tɕʰ.y2", "i": ".ai55", "j": "ts.ei55", "k": "kʰ.ei55", "l": ".ɛ55 l.ou2", "m": ".ɛm55", "n": ".ən55",
    "o": ".ou55", "p": "pʰ.i55", "q": "kʰ.iou55", "r": ".aɻ55", "s": ".ɛ55 s.ɿ2", "t": "tʰ.i55", "u": ".iou55",
    "v": ".uei55", "w": "t.a55 p.u2 l.iou2", "x": ".ɛ55 kʰ.ə2 s.ɿ2", "y": ".uai55", "z": "ts.ei55",
}  # fmt: skip
WORDS = {
    "app": ".ɛp55", "boss": "p.ɔ55 s.ɿ2", "bug": "p.a55 k.ə2", "bye": "p.ai51", "call": "kʰ.ɔ55", "cool": "kʰ.u51",
    "email": ".i55 m.ei55 .ou2", "emo": ".i55 m.ou55", "excel": ".i33 kʰ.ə2 s.ɛ55 .ou2", "get": "k.ɛ55 tʰ.ə2",
    "happy": "h.ɛ55 pʰ.i21", "hello": "h.a33 l.ou55", "hi": "h.ai55", "high": "h.ai55", "ipad": ".ai55 pʰ.ɛ51",
    "iphone": ".ai55 f.oŋ51", "logo": "l.ou55 k.ou21", "no": "n.ou51", "offer": ".ɔ55 f.ə2", "ok": ".ou33 kʰ.ei51",
    "okay": ".ou33 kʰ.ei51", "party": "pʰ.a55 tʰ.i21", "sorry": "s.ɔ55 ɻ.i21", "spa": "s.ɿ3 p.a51",
    "taxi": "tʰ.ɛk55 s.i21", "vlog": ".uei55 l.ɔ55 k.ə2", "wifi": ".uai55 f.ai55", "word": ".uə55 t.ə2",
    "yes": ".iɛ55 s.ɿ2",
}  # fmt: skip
# Spelt out in any letter case. Other acronyms are spelt out if they are in capitals.
ACRONYMS = frozenset(
    ["ai", "atm", "cd", "ct", "diy", "gps", "id", "ktv", "nba", "pdf", "pk", "ppt", "qq", "tv", "usb", "vip"]
)
LONGEST_ACRONYM = 5
# Accents and apostrophes belong to the word, so that café and I'm are refused whole.
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ɏ]+"
WORD = rf"(?ai:wi-fi|e-mail)|(?:[A-Z]\.){{2,}}|{_LETTERS}(?:['’]{_LETTERS})*"


def read(word: str) -> Word:
    key = word.lower().replace("-", "").replace(".", "")
    is_acronym = key in ACRONYMS or len(key) == 1 or (word.isupper() and len(key) <= LONGEST_ACRONYM)
    if key in WORDS:
        spelling = WORDS[key]
    elif is_acronym and set(key) <= LETTERS.keys():
        spelling = " ".join(LETTERS[letter] for letter in key)
    else:
        raise Unreadable(
            f'The Latin word "{word}" has no reading. Write it in characters, '
            "or give the reading in braces after it, as in Python{pai4 sen1}."
        )
    return tuple(_syllable(part) for part in spelling.split())


def _syllable(spelling: str) -> Syllable:
    onset, _, rest = spelling.partition(".")
    rhyme = rest.rstrip("12345")
    return Syllable(onset, rhyme, rest[len(rhyme) :])
