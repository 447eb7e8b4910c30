import os
import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts" / "check_gpu.py"
# What the package needs and a bare GPU machine may lack.
ABSENT = ["av", "hypothesis", "jieba", "platformdirs", "pyarrow", "pydantic", "pypinyin", "rapidfuzz", "ToJyutping"]


def test_it_tests_and_times_the_cpu_with_only_torch_and_transformers(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))")
    done = subprocess.run(
        [sys.executable, SCRIPT, "--device=cpu", "--tiny", "--batch-sizes", "2"],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "HF_HUB_OFFLINE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"[4-9] passed, 3 skipped", done.stdout)
    assert "RANDOM WEIGHTS" in done.stdout
    timed = dict(re.findall(r"\| ([\w, ]+) \| 2 \| ([\d.]+) \|", done.stdout))
    assert list(timed) == ["Kokoro", "Whisper", "Whisper, full window"]
    assert "No whole build was timed" in done.stdout
