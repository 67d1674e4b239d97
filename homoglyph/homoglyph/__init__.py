"""Tools for the mistakes that OCR makes in Chinese, Japanese and Korean.

Importing this package loads no model and compiles nothing: each name is imported on first use.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from homoglyph.errors import HomoglyphError as HomoglyphError

if TYPE_CHECKING:
    from homoglyph.books.api import flag as flag
    from homoglyph.books.applying import apply as apply
    from homoglyph.books.flagged import Flagged as Flagged
    from homoglyph.books.searching import find as find
    from homoglyph.engines import load_engine as load_engine
    from homoglyph.formats.readings import read_pages as read_pages
    from homoglyph.glyphs.neighbours import similar as similar
    from homoglyph.glyphs.space import load_space as load_space
    from homoglyph.linking.api import deduplicate as deduplicate
    from homoglyph.linking.api import link as link
    from homoglyph.linking.calibrated.api import fit_channel as fit_channel
    from homoglyph.linking.calibrated.channel import Channel as Channel
    from homoglyph.linking.calibrated.channel import load_channel as load_channel
    from homoglyph.linking.calibrated.channel import save_channel as save_channel
    from homoglyph.linking.correction import correct as correct
    from homoglyph.linking.explanation import explain as explain
    from homoglyph.matching.distance import distance as distance
    from homoglyph.matching.search import Matches as Matches
    from homoglyph.matching.search import search as search
    from homoglyph.pages import Box as Box
    from homoglyph.pages import Glyph as Glyph
    from homoglyph.pages import Line as Line
    from homoglyph.pages import Page as Page
    from homoglyph.recognition.ids_table import load_ids as load_ids
    from homoglyph.recognition.lookup import look_up as look_up
    from homoglyph.recognition.prototypes import Recognition as Recognition
    from homoglyph.recognition.prototypes import recognize as recognize
    from homoglyph.scoring.api import Score as Score
    from homoglyph.scoring.api import score as score
    from homoglyph.wrapping.api import wrap as wrap

# ONNX Runtime otherwise stores a device id and reports to its makers. It reads this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "similar": "glyphs.neighbours",
    "load_space": "glyphs.space",
    "distance": "matching.distance",
    "search": "matching.search",
    "Matches": "matching.search",
    "link": "linking.api",
    "deduplicate": "linking.api",
    "correct": "linking.correction",
    "explain": "linking.explanation",
    "fit_channel": "linking.calibrated.api",
    "Channel": "linking.calibrated.channel",
    "load_channel": "linking.calibrated.channel",
    "save_channel": "linking.calibrated.channel",
    "load_ids": "recognition.ids_table",
    "look_up": "recognition.lookup",
    "recognize": "recognition.prototypes",
    "Recognition": "recognition.prototypes",
    "score": "scoring.api",
    "Score": "scoring.api",
    "flag": "books.api",
    "Flagged": "books.flagged",
    "apply": "books.applying",
    "find": "books.searching",
    "wrap": "wrapping.api",
    "load_engine": "engines",
    "read_pages": "formats.readings",
    **dict.fromkeys(("Page", "Line", "Glyph", "Box"), "pages"),
}
__all__ = ["HomoglyphError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("homoglyph")
    if name not in _HOMES:
        raise AttributeError(f"module 'homoglyph' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"homoglyph.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
