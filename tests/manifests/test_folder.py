"""Old or new, never a mix."""

import itertools
import shutil
from pathlib import Path

import pytest
import yaml
from support.hums import Hums, contents

import boss_data
from boss_data.errors import BossDataError
from boss_data.manifests.folder import DatasetFolder
from boss_data.manifests.manifest import read_manifest


class Crash(BaseException):
    pass


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    old, new = tmp_path_factory.mktemp("old"), tmp_path_factory.mktemp("new")
    boss_data.build(Hums(out=old, workers=1))
    boss_data.build(Hums(out=new, workers=1, configs=("low", "middle"), seed=1, faults={"low-0": "silent"}))
    return old, new


def test_a_swap_cut_off_at_any_step_shows_one_whole_version_and_is_finished_later(versions, tmp_path):
    old, new = versions
    for steps in itertools.count():
        folder = DatasetFolder(Path(shutil.copytree(old, tmp_path / str(steps))))
        shutil.copytree(new, folder.staging, ignore=shutil.ignore_patterns(".boss-data"))
        taken = itertools.count()

        def crashing(step, taken=taken, steps=steps):
            def run(*args, **options):
                if next(taken) == steps:
                    raise Crash
                return step(*args, **options)

            return run

        with pytest.MonkeyPatch.context() as patch:
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(Path, name, crashing(getattr(Path, name)))
            try:
                folder.commit()
                break
            except Crash:
                pass
        swapping = folder.incoming.exists()
        card = next(yaml.safe_load_all((folder.path / "README.md").read_text(encoding="utf-8")))
        named = [path for config in card["configs"] for path in config["data_files"][0]["path"]]
        named += [shard.path for shard in read_manifest(folder.path / "manifest.json").shards]
        assert all((folder.path / path).exists() for path in named)
        assert boss_data.verify(folder.path).ok
        assert contents(folder.path) == contents(new if swapping else old)
    assert steps > 6
    assert contents(folder.path) == contents(new)


def test_a_second_build_into_one_folder_is_refused(tmp_path):
    with DatasetFolder(tmp_path).building() as staging:
        (staging / "under-way").touch()
        with pytest.raises(BossDataError, match="Another build is writing"):
            boss_data.build(Hums(out=tmp_path))
        assert (staging / "under-way").exists()


def test_a_rebuild_leaves_the_users_own_files(versions, tmp_path):
    folder = Path(shutil.copytree(versions[0], tmp_path / "set"))
    backup = shutil.copytree(folder / "data" / "high", folder / "data" / "high.bak")
    own = [folder / "notes.txt", folder / "data" / "high" / "mine.parquet", *backup.iterdir()]
    for path in own:
        path.write_text("mine")
    boss_data.build(Hums(out=folder, configs=("low",), replace=True))
    assert [path.read_text() for path in own] == ["mine"] * 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("thesis.tex", "", "is not a boss-data dataset, and holds thesis.tex"),
        ("manifest.json", '{"name": "a web app"}', "was not written by boss-data"),
        ("manifest.json", '{"format": "boss-data", "format_version": 99}', "Upgrade boss-data"),
    ],
)
def test_a_folder_that_is_not_ours_is_never_written_to(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(BossDataError, match=message):
        boss_data.build(Hums(out=tmp_path, replace=True))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, content)]
