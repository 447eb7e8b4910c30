import os
import threading
from functools import partial

import pytest

from boss_data.builders import DialectChitchat
from boss_data.pipeline import filling
from boss_data.pipeline.executors import LocalWorkers
from boss_data.pipeline.inspection import Inspector
from boss_data.pipeline.planning import chunks
from boss_data.speech.devices import Machine, choosing_for

FOUR_GPUS = Machine(4, False, "avx2", False)


@pytest.mark.parametrize(("visible", "expected"), [("", ["0", "1"]), ("5,GPU-7", ["5", "GPU-7"])])
def test_each_worker_sees_one_gpu_of_those_visible(monkeypatch, visible, expected):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    together = threading.Barrier(2)

    def ask(process, call):
        together.wait(60)
        return process.call(call)

    with LocalWorkers(2, gpus=2) as workers:
        seen = [workers.supervised(ask, partial(os.getenv, "CUDA_VISIBLE_DEVICES")) for _ in range(2)]
        assert sorted(one.result() for one in seen) == expected


@pytest.mark.parametrize(("options", "gpus"), [({}, [4] * 4), ({"workers": 6}, [4] * 6), ({"device": "cuda:2"}, [0])])
def test_every_gpu_gets_a_process(options, gpus):
    with choosing_for(FOUR_GPUS):
        workers = filling._here(DialectChitchat(asr=False, **options), Inspector())
    assert [process.gpus for process in workers._processes] == gpus


def test_texts_for_a_gpu_are_read_before_its_worker_gets_them():
    with choosing_for(FOUR_GPUS):
        [chunk] = chunks(DialectChitchat(limit=1), 256)
        assert [item.audio.script for item in chunk] == [item.audio.engine.script(item.audio.line) for item in chunk]
