"""A program that uses Beholder finds its own process as it left it."""

import subprocess
import sys

import pytest

from beholder.core import own_process
from beholder.core.encoders import engines

STATE = """
import logging, os, sys, warnings
from PIL import Image, ImageFile

def state():
    Image.init()
    loggers = [logging.root, *map(logging.getLogger, ("ray", "ray.data", "open_clip.factory"))]
    return (
        dict(os.environ),
        [(each.level, list(each.filters)) for each in loggers],
        (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, sorted(Image.OPEN)),
        [each for each in warnings.filters if "PIL" in str(each)],
        [name for name, module in sys.modules.items() if module is None],
    )
"""


def run_as_host(script, monkeypatch):
    for name in own_process.DEFAULTS.keys() - {"RAY_USAGE_STATS_ENABLED"}:
        monkeypatch.delenv(name, raising=False)
    subprocess.run([sys.executable, "-c", STATE + script], check=True, timeout=600)


@pytest.mark.skipif(not engines._is_x86_cpu(None), reason="Others embed images with torch.")
def test_indexing_and_searching_change_nothing_and_load_no_telemetry(faces_folder, monkeypatch):
    script = f"""
before = state()
import beholder
home = beholder.open()
home.profile("a hat", "ann").search(home.add("two", {str(faces_folder)!r}, limit=2), stage=1)
assert state() == before, [(a, b) for a, b in zip(before, state()) if a != b]
assert "openvino" in sys.modules and not {{"torch", "openvino_telemetry"}} & set(sys.modules)

# The real converter is not imported here, as that would report usage.
import importlib.util, types, openvino
assert importlib.util.find_spec("openvino.tools.ovc")
sys.modules["openvino.tools.ovc"] = types.SimpleNamespace(convert_model=print)
assert openvino.convert_model is print
"""
    run_as_host(script, monkeypatch)
