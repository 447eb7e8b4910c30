import io
import signal
import subprocess
import sys

import pytest

import boss_data
from boss_data.audio import codec


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("method", ["readinto", "write"])
def test_a_stop_inside_soundfiles_callbacks_is_not_lost(sets, cli, tmp_path, monkeypatch, method, number):
    class Interrupted(io.BytesIO):
        pass

    def interrupt(file, data):
        signal.raise_signal(number)
        return getattr(io.BytesIO, method)(file, data)

    folder = sets("diarisation calls")
    setattr(Interrupted, method, interrupt)
    monkeypatch.setattr(codec, "io", type("io", (), {"BytesIO": Interrupted}))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    try:
        result = cli("export", folder, "--to", "kaldi", "--out", "export")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (result.exit_code, result.stderr) == (1, "Error: Stopped before the export was finished.\n")
    assert not list(tmp_path.iterdir())


def test_what_a_killed_export_leaves_is_in_sight_and_the_next_one_removes_it(sets, tmp_path):
    folder = sets("diarisation calls")
    code = (
        "import os, sys, boss_data\n"
        "from boss_data.handoff import export\n"
        "export.caveats = lambda *_: os.kill(os.getpid(), 9)\n"
        "boss_data.export(sys.argv[1], 'jsonl', 'export')"
    )
    subprocess.run([sys.executable, "-c", code, folder], cwd=tmp_path, check=False)
    assert [path.name for path in tmp_path.iterdir()] == ["export.boss-data-unfinished"]
    out = boss_data.export(folder, "nemo", tmp_path / "export").folder
    assert (list(tmp_path.iterdir()), list(out.glob("*.jsonl"))) == ([out], [])
