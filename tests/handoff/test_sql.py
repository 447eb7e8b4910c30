import base64
import csv
import io
import json
import shutil

import pyarrow.parquet as pq
import pytest
from support.hums import Hums

import boss_data
from boss_data.speech.dialects import DIALECTS

TEXT = '=HYPERLINK("x"), [bold]\x1b[2J'


@pytest.fixture(scope="module")
def hums(tmp_path_factory):
    """A dataset whose folder's name means something to SQL, to globs and to Hive."""
    parent = tmp_path_factory.mktemp("sql")
    boss_data.build(Hums(out=parent / "it's a", count=1, workers=1))
    return boss_data.build(Hums(out=parent / "id=1" / "it's [a]", text=TEXT, workers=1)).folder


def test_sql_counts_each_config(sample, cli):
    done = cli(
        "sql", sample[0], "--query", "SELECT config, count(*) AS n FROM samples GROUP BY ALL", "--format", "json"
    )
    assert {row["config"]: row["n"] for row in json.loads(done.stdout)} == dict.fromkeys(DIALECTS, 4)


def test_datasets_with_other_columns_or_one_name_are_queried_together(sample, hums, tmp_path):
    twin = shutil.copytree(hums, tmp_path / hums.name)
    query = (
        "SELECT dataset, count(DISTINCT id) AS ids, count(*) AS n, count(dialect) AS worded FROM samples GROUP BY ALL"
    )
    rows = boss_data.sql([sample[0], hums, twin, hums], query).to_pylist()
    assert {row.pop("dataset"): tuple(row.values()) for row in rows} == {
        "dialect-chitchat-sample": (24, 24, 24),
        str(hums): (6, 6, 0),
        str(twin): (6, 6, 0),
    }


def test_a_query_that_does_not_name_audio_does_not_read_it(hums, tmp_path):
    folder = shutil.copytree(hums, tmp_path / "set")
    for shard in folder.glob("data/*/*"):
        audio = pq.read_metadata(shard).row_group(0).column(1)
        with shard.open("r+b") as file:
            file.seek(audio.data_page_offset)
            file.write(b"\xff" * audio.total_compressed_size)
    assert boss_data.sql(folder, "SELECT sum(duration) AS s FROM samples")["s"].to_pylist() == [6]
    with pytest.raises(boss_data.BossDataError):
        boss_data.sql(folder, "SELECT audio FROM samples")


def test_text_stays_text_in_every_format(hums, cli):
    def printed(style):
        return cli("sql", hums, "--query", "SELECT text, -1 AS n FROM samples LIMIT 1", "--format", style).stdout

    assert json.loads(printed("json")) == [{"text": TEXT, "n": -1}]
    assert list(csv.reader(io.StringIO(printed("csv")))) == [["text", "n"], ["'" + TEXT, "-1"]]
    assert r'=HYPERLINK("x"), [bold]\x1b[2J' in printed("table")


def test_json_holds_every_kind_of_value(hums, cli):
    query = "SELECT audio, sum(1) OVER () AS n, 1.5 AS n, 'nan'::DOUBLE AS x, DATE '2020-01-02' AS d FROM samples"
    row = json.loads(cli("sql", hums, "--query", query, "--format", "json").stdout)[0]
    assert base64.b64decode(row.pop("audio")["bytes"]).startswith(b"fLaC")
    assert row == {"n": 6, "n_": 1.5, "x": None, "d": "2020-01-02"}
    assert json.loads(cli("sql", hums, "--query", "FROM rejected", "--format", "json").stdout) == []


def test_statements_can_be_piped_in(hums, cli):
    script = "-- a comment;\nSELECT '好;\n' AS a;\n\nSELECT 1 AS b; SELECT count(*) AS c\nFROM samples"
    done = cli("sql", hums, "--format", "json", input=script)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [[{"a": "好;\n"}], [{"b": 1}], [{"c": 6}]]


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ("SELECT txet FROM samples", 1, '"txet" not found'),
        ("SELECT 'infinity'::DATE", 1, "Cast it to VARCHAR"),
        ("SELECT '\udcbe'", 2, "not UTF-8"),
        (" ", 2, "empty"),
    ],
)
def test_a_wrong_query_is_explained(hums, cli, query, status, message):
    done = cli("sql", hums, "--query", query)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr
