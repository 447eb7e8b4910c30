import hashlib
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boss_data.manifests import shards
from boss_data.manifests.schema import AUDIO

SCHEMA = pa.schema([("id", pa.int64()), ("audio", AUDIO)])


def written(folder, count, size):
    writer = shards.ShardWriter(folder, "default", "test", SCHEMA)
    for id in range(count):
        writer.add({"id": id, "audio": {"bytes": os.urandom(size), "path": f"{id}.flac"}})
    return writer.finish()


def test_shards_stay_under_their_size_and_keep_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 480_000)
    monkeypatch.setattr(shards, "GROUP_BYTES", 80_000)
    made = written(tmp_path, 130, 10_000)
    assert [shard.rows for shard in made] == [40, 40, 40, 10]
    assert [id for shard in made for id in pq.read_table(tmp_path / shard.path)["id"].to_pylist()] == list(range(130))
    for index, shard in enumerate(made):
        digest = hashlib.sha256((tmp_path / shard.path).read_bytes()).hexdigest()
        assert shard.path == f"data/default/test-{index:05}-{digest[:12]}.parquet"
        assert shard.bytes < 500_000


def test_row_groups_are_small_and_have_a_page_index(tmp_path):
    [shard] = written(tmp_path, 250, 10)
    footer = pq.read_metadata(tmp_path / shard.path)
    assert [footer.row_group(index).num_rows for index in range(footer.num_row_groups)] == [100, 100, 50]
    assert footer.row_group(0).column(1).has_offset_index


def test_a_missing_column_is_not_filled_with_nulls(tmp_path):
    with pytest.raises(ValueError, match="'id'"):
        shards.ShardWriter(tmp_path, "default", "test", SCHEMA).add({"audio": {"bytes": b"", "path": ""}})
