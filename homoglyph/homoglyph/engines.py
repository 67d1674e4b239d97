"""The whole contract between this toolkit and an OCR engine.

An engine is a class named by an entry point in the group "homoglyph.engines". The built-in ones are found the same way.
The caller owns parallelism: it makes one engine a thread or process, and says how many threads that one may use.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple, Protocol

from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.pages import Page
from homoglyph.text.scripts import Lang, optional_lang

_GROUP = "homoglyph.engines"


class DownloadNeeded(HomoglyphError):
    """An engine's weights are not on this machine, and may not be fetched."""


class Reading(NamedTuple):
    """What an engine read in the image of one line. `confidence` is from 0 to 1."""

    text: str
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    """`weights` is the user's folder of models, or None for the published ones. `threads` None means every core."""

    lang: Lang | None = None
    weights: Path | None = None
    threads: int | None = None


class Engine(Protocol):
    """`version` names the package and its weights. A benchmark reads its images again when that changes."""

    version: str

    def __init__(self, settings: Settings) -> None:
        """Load the model. Raise `HomoglyphError` if a package is missing or the script is beyond it."""

    def read_lines(self, images: Sequence[Image.Image], vertical: bool = False) -> list[Reading]:
        """One reading an image, in order. Each image holds one row, or one upright column if `vertical`.

        There may be no images: a benchmark asks so, before it starts, whether the engine can read columns.
        """

    def read_page(self, image: Image.Image, name: str) -> Page:
        """Find and read the lines of a page, horizontal or vertical, and return them in reading order."""


def engine_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


def load_engine(
    name: str, *, lang: str | None = None, weights: PathLike | None = None, threads: int | None = None
) -> Engine:
    """The engine `name`, ready to read `lang`. It may download its published weights; see `downloading`."""
    found = entry_points(group=_GROUP, name=name.lower())
    if not found:
        raise HomoglyphError(f"There is no engine named {name!r}. Choose from {', '.join(engine_names())}.")
    if weights is not None and not Path(weights).is_dir():
        raise HomoglyphError(f"The weights for {name}, {weights}, are not a folder.")
    settings = Settings(optional_lang(lang), None if weights is None else Path(weights), threads)
    return found[name.lower()].load()(settings)


def downloads_allowed() -> bool:
    return os.environ.get("HOMOGLYPH_OFFLINE", "0") in ("", "0")


def require_downloads(what: str) -> None:
    """Stop if the user has set HOMOGLYPH_OFFLINE. Engines call this before they fetch `what`."""
    if not downloads_allowed():
        raise DownloadNeeded(
            f"{what} must be downloaded, and HOMOGLYPH_OFFLINE is set. Unset it, or give a folder of weights."
        )


@contextmanager
def downloading(what: str) -> Iterator[None]:
    """`require_downloads`, for a block that fetches `what`. Any failure in it becomes one message."""
    require_downloads(what)
    try:
        yield
    except Exception as error:  # PaddleX raises a bare Exception, and EasyOCR an AssertionError
        raise DownloadNeeded(
            f"{what} could not be downloaded and loaded ({error}). Check the network, or give a folder of weights."
        ) from error
