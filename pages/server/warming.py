"""Loading, behind the first page, what later clicks would wait for."""

import functools
import gc
import importlib
import threading

from core.workflows import embeddings

SLOW_IMPORTS = (
    "pages.widgets.session_detail",
    "pages.widgets.export_buttons",
    "core.metrics.paired",
    "core.workflows.analysis.analyzer",
)


@functools.cache
def start() -> None:
    """The pause lets the browser draw that page first."""
    thread = threading.Timer(0.5, _warm)
    thread.daemon = True
    thread.start()


def _warm() -> None:
    embeddings.warm_up()
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    gc.freeze()  # Or the collector would now and then hold a click up to go through it all.
