"""OpenVINO, imported without its converter, whose import reports usage to its maker."""

import importlib
import sys
from typing import Any

CONVERTER = "openvino.tools.ovc"


def _converter_on_demand(name: str) -> Any:
    """Keeps `openvino.convert_model` there for a program that uses Beholder."""
    if name == "convert_model":
        return importlib.import_module(CONVERTER).convert_model
    raise AttributeError(f"module 'openvino' has no attribute {name!r}")


def load() -> Any:
    if "openvino" not in sys.modules:
        sys.modules[CONVERTER] = None  # type: ignore[assignment]
        try:
            vars(importlib.import_module("openvino"))["__getattr__"] = _converter_on_demand
        finally:
            del sys.modules[CONVERTER]
    return importlib.import_module("openvino")
