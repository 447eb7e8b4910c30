import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from boss_data.errors import BossDataError
from boss_data.speech.batching import Budget, in_batches


@given(st.lists(st.integers(1, 100), max_size=60), st.integers(1, 16), st.integers(1, 800), st.integers(100, 800))
def test_every_job_is_done_once_within_the_budget_and_the_memory(lengths, clips, steps, memory):
    done = []

    def run(batch):
        if len(batch) * max(batch) > memory:
            raise torch.OutOfMemoryError("CUDA out of memory")
        done.append(batch)
        return [-length for length in batch]

    results = list(in_batches(run, lengths, lengths, Budget(clips, steps)))
    assert sorted(results) == [(index, -length) for index, length in enumerate(lengths)]
    assert [length for batch in done for length in batch] == sorted(lengths, reverse=True)
    assert all(len(batch) <= clips and (len(batch) == 1 or len(batch) * max(batch) <= steps) for batch in done)


def test_running_out_of_memory_halves_the_batch_for_good():
    tried = []

    def run(batch):
        tried.append(len(batch))
        return batch if len(batch) <= 2 else torch.empty(2**60, dtype=torch.uint8)

    assert len(list(in_batches(run, range(8), [10] * 8, Budget(8, 1000)))) == 8
    assert tried == [8, 4, 2, 2, 2, 2]


@pytest.mark.parametrize(
    "message",
    [
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "Invalid buffer size: 20.25 GB",
    ],
)
def test_each_librarys_words_for_too_little_memory_are_known(message):
    def run(batch):
        if len(batch) > 1:
            raise RuntimeError(message)
        return batch

    assert dict(in_batches(run, "ab", [1, 1], Budget(2, 2))) == {0: "a", 1: "b"}


def test_no_memory_for_one_clip_stops_the_build():
    with pytest.raises(BossDataError, match="out of memory on a single clip"):
        list(in_batches(lambda batch: torch.empty(2**60, dtype=torch.uint8), [1], [1], Budget(8, 1000)))
