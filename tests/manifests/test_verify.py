import shutil

import pytest


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def in_manifest(old, new):
    def edit(folder, shard):
        (folder / "manifest.json").write_text((folder / "manifest.json").read_text().replace(old, new, 1))

    return edit


def test_a_copy_of_a_dataset_verifies(sample, cli, tmp_path):
    done = cli("verify", shutil.copytree(sample[0], tmp_path / "moved", ignore=shutil.ignore_patterns(".*")))
    assert done.exit_code == 0
    assert "24 rows, 0 rejected" in done.stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder, shard: flip_a_bit(shard), ".parquet has changed"),
        (lambda folder, shard: shard.unlink(), ".parquet is missing"),
        (lambda folder, shard: shutil.copy(shard, shard.with_name("copy.parquet")), "is not in the manifest"),
        (lambda folder, shard: flip_a_bit(folder / "README.md"), "README.md has changed"),
        (lambda folder, shard: (folder / "rejected.parquet").unlink(), "rejected.parquet is missing"),
        (lambda folder, shard: (folder / "manifest.json").unlink(), "is not a dataset"),
        (in_manifest('"rows": 4', '"rows": 5'), "has 4 rows, and the manifest says 5"),
        (in_manifest('"planned": 4', '"planned": 5'), "of 5 planned"),
        (in_manifest('"path": "data/', '"path": "../data/'), "is damaged at shards.0.path"),
        (in_manifest('"bytes": ', '"bytes": 1'), "bytes, and the manifest says 1"),
        (in_manifest('"config": "henan"', '"config": "hunan"'), "henan test has rows that the manifest does not count"),
        (in_manifest("{", ""), "is not valid JSON"),
    ],
)
def test_damage_is_named(sample, cli, tmp_path, damage, message):
    folder = shutil.copytree(sample[0], tmp_path / "damaged")
    damage(folder, next(folder.glob("data/henan/*")))
    done = cli("verify", folder)
    assert done.exit_code == 1
    assert message in done.output
