"""The wheel holds all that a build needs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from support.hums import contents


def test_the_wheel_builds_the_first_dataset_outside_the_checkout(sample, tmp_path):
    [wheel] = WheelBuilder(str(Path(__file__).parents[1])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0] for name in archive.namelist() if ".dist-info/" not in name} == {"boss_data"}
        archive.extractall(tmp_path / "site")
    code = "import boss_data; print(boss_data.__file__); boss_data.build('dialect-chitchat', limit=4, out='set')"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert contents(tmp_path / "set") == contents(sample[0])
