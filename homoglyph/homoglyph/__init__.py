"""Tools for the mistakes that OCR makes in Chinese, Japanese and Korean.

Importing this package loads no model and compiles nothing: each name in __init__.pyi is imported on first use.
"""

import os

import lazy_loader

# ONNX Runtime otherwise stores a device id and reports to its makers. It reads this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_public_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("homoglyph")
    return _public_name(name)
