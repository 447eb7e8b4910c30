"""A folder of recordings to clone."""

import soundfile
from support.hums import hum

HEADER = "file,transcript,dialect,sex,age"


def write_prompts(folder, rows, header=HEADER, name="voices.csv"):
    """Each row is a line of the table, and gets the file that it starts with."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, row in enumerate(rows):
        soundfile.write(folder / row.partition(",")[0], hum(1.2, number), 16_000)
    (folder / name).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return folder


def speakers(count, dialect="mandarin", age="adult"):
    return [f"{dialect}-{age}{number}.wav,第{number}句。,{dialect},{'fm'[number % 2]},{age}" for number in range(count)]
