"""Keep Ctrl-C away from code that would swallow it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def deferring_interrupts() -> Iterator[None]:
    """Hold a request to stop until the block ends.

    soundfile and PyAV call back into Python to read and write. An exception raised there is lost, or it looks like a
    damaged file.
    """
    if threading.current_thread() is not threading.main_thread():  # only that thread handles signals
        yield
        return
    held: list[int] = []
    handled = [number for number in STOP_SIGNALS if callable(signal.getsignal(number))]
    handlers = {number: signal.signal(number, lambda received, _: held.append(received)) for number in handled}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
