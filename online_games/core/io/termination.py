"""SIGTERM, with which schedulers and containers stop a program. It keeps what Ctrl-C keeps, and ends the process."""

import atexit
import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

_STATUS = 128 + signal.SIGTERM  # as a shell reports it
_SECONDS_TO_SAVE = 10
_SECONDS_OF_REPEATS = 2  # `timeout` signals a process and then its group, and the repeat must not interrupt the saving
_received: list[float] = []  # when each signal came


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """In this block SIGTERM raises KeyboardInterrupt, unless the program has its own handler or ignores the signal.

    If the interrupt leaves the block, the program exits. If the block returns what it found, the caller has a few
    seconds to save that.
    """
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        stop_if_terminated()
        yield
        return
    owner = os.getpid()

    def interrupt(*_: object) -> None:
        if os.getpid() != owner:  # a forked child has inherited the handler
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTERM)
        elif not _received or time.monotonic() - _received[-1] > _SECONDS_OF_REPEATS:
            _received.append(time.monotonic())
            raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGTERM, interrupt)
        stop_if_terminated()
        yield
    except (KeyboardInterrupt, SystemExit):
        if _received:
            raise SystemExit(_STATUS) from None
        raise
    finally:
        if signal.getsignal(signal.SIGTERM) is interrupt:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if _received:
        _end_soon()


def stop_if_terminated() -> None:
    """Nothing new begins once SIGTERM has come, even if an earlier call caught its interrupt."""
    if _received:
        raise KeyboardInterrupt


def _end_soon() -> None:
    """Ends the process as terminated when the program is done, or when its time to save is up."""
    atexit.register(_end)
    timer = threading.Timer(_SECONDS_TO_SAVE, _end)
    timer.daemon = True
    timer.start()


def _end() -> None:
    with contextlib.suppress(OSError, ValueError, AttributeError):  # stdout may be closed, or None
        sys.stdout.flush()
    os._exit(_STATUS)  # a container's first process would ignore the signal itself
