"""Readying the server's process for many short jobs on many threads."""

import ctypes
import functools
import gc
import importlib
import platform
import sys
import threading
import time

from beholder.core import own_process
from beholder.core.workflows.collections import indexes
from beholder.core.workflows.studies import pins
from beholder.pages.server.served import home

SLOW_IMPORTS = (
    "beholder.pages.session.detail",
    "beholder.pages.session.exchange",
    "beholder.core.metrics.paired",
    "beholder.core.workflows.analysis.analyzer",
)
M_ARENA_MAX = -8


def tune() -> None:
    own_process.settle()
    # Each query hands the interpreter over, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    # Each thread would otherwise keep a heap of its own, as large as its largest ranking.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)


@functools.cache
def warm_up() -> None:
    """Loads what later clicks would wait for, once the first page has had time to be drawn."""
    thread = threading.Timer(0.5, _warm)
    thread.daemon = True
    thread.start()


def _warm() -> None:
    pins.pin_older(home())
    indexes.warm_up(home())
    time.sleep(1.5)  # A search that was waiting for the vectors goes first.
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    gc.freeze()  # Or the collector would now and then hold a click up to go through it all.
