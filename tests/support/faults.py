"""Make a build's steps on the disk fail, or its process die at one of them."""

import io
import itertools
import os
import sys
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

import boss_data
from boss_data.pipeline import parts

ROWS_A_PART = 2
_CHANGES = {"os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir", "write", "fsync"}
_watchers = []


def _audit(event, arguments):
    if _watchers and (event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        _watchers[0](event, str(arguments[0]))


sys.addaudithook(_audit)


class _Audited(io.FileIO):
    """Python audits the opening of a file, and not its writes."""

    def write(self, content):
        try:
            sys.audit("write", self.name)
        except OSError:
            super().write(content[: len(content) // 2])  # as a disk that fills does
            raise
        return super().write(content)


@contextmanager
def watching_the_disk(watch):
    """Call `watch` before each change to the disk by this process."""
    opened, fsync = Path.open, os.fsync

    def open_audited(path, mode="r", *rest, **options):
        return io.BufferedWriter(_Audited(path, "w"), 65_536) if mode == "wb" else opened(path, mode, *rest, **options)

    Path.open = open_audited
    os.fsync = lambda descriptor: sys.audit("fsync", descriptor)
    _watchers.append(watch)
    try:
        yield
    finally:
        _watchers.clear()
        Path.open, os.fsync = opened, fsync


class InThisProcess:
    """Workers whose steps can be watched too."""

    count = 1

    def __init__(self, *_):
        pass

    def start(self, job):
        (done := Future()).set_result(job())
        return done

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


def build_until(builder, cache, step, delay, number):
    """In a process of its own, with real workers: send it a signal so long after one of its steps."""
    os.environ["BOSS_DATA_CACHE"], parts.FEWEST_ROWS, steps = str(cache), ROWS_A_PART, itertools.count()

    def watch(*_):
        if next(steps) == step:
            end = threading.Timer(delay, os.kill, (os.getpid(), number))
            end.start()
            if not delay:
                end.join()

    with watching_the_disk(watch):
        boss_data.build(builder)
    threading.Event().wait(60)
