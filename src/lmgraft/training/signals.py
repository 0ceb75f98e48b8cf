"""Ctrl-C, and the SIGTERM by which schedulers and containers ask for the same."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def caught_interrupt(wanted: bool) -> Iterator[threading.Event]:
    """Either signal sets the event. A further Ctrl-C acts as usual; SIGTERM often comes twice, and then does not."""
    event = threading.Event()
    if not wanted or threading.current_thread() is not threading.main_thread():
        yield event
        return

    def note(*_: object) -> None:
        event.set()
        signal.signal(signal.SIGINT, usual[signal.SIGINT])

    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in usual:
        signal.signal(number, note)
    try:
        yield event
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def terminate_as_interrupt() -> None:
    """For the whole process: SIGTERM raises KeyboardInterrupt, once, so that outputs are cleared up or kept."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
