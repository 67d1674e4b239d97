"""EasyOCR. It knows rows only, so columns are cut into glyphs and laid out as rows for it."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from homoglyph.cache import cache_folder
from homoglyph.engines import Reading, Settings, downloading, downloads_allowed, require_downloads
from homoglyph.errors import HomoglyphError, require_extra
from homoglyph.formats.images.files import to_grey
from homoglyph.pages import Box, Glyph, Page
from homoglyph_plugins.engines._shared import assemble_page, box_around, describe, require_lang
from homoglyph_plugins.engines.columns import column_to_row
from homoglyph_plugins.engines.rapid import RapidEngine

# EasyOCR's code for each script, and the file of its published recogniser.
_PUBLISHED = {
    "zhs": ("ch_sim", "zh_sim_g2.pth"),
    "zht": ("ch_tra", "chinese.pth"),
    "ja": ("ja", "japanese_g2.pth"),
    "ko": ("ko", "korean_g2.pth"),
}
_DETECTOR = "craft_mlt_25k.pth"


class EasyEngine:
    def __init__(self, settings: Settings) -> None:
        require_extra("easyocr", "easyocr")
        self._threads = settings.threads
        lang = require_lang("easyocr", settings.lang)
        code, file = _PUBLISHED[lang]
        options: dict[str, Any] = {"download_enabled": settings.weights is None and downloads_allowed()}
        if settings.weights:
            options |= {
                "model_storage_directory": str(settings.weights),
                "user_network_directory": str(settings.weights),
            }
            if network := _own_network(settings.weights, code):
                options["recog_network"], file = network, f"{network}.pth"
                # EasyOCR checks its published files by hash, but would unpickle anything in this one.
                os.environ["TORCH_FORCE_WEIGHTS_ONLY_LOAD"] = "1"
            if not (settings.weights / file).exists():
                raise HomoglyphError(f"easyocr cannot read {lang} with the models in {settings.weights}: no {file}.")
        warnings.filterwarnings("ignore", module=r"(torch|easyocr)\.")  # it warns of pinned memory on every line
        from easyocr import Reader

        # Names hold Latin letters too, which the published models leave out unless English is asked for.
        languages = [code] if "recog_network" in options else [code, "en"]
        try:
            with _fetching(file, options["download_enabled"]):
                self._reader = Reader(languages, detector=False, verbose=False, **options)
        except FileNotFoundError as error:
            if settings.weights is None:
                require_downloads(f"easyocr's {file}")
            raise HomoglyphError(f"easyocr cannot load {file}: {error}") from None
        self._folder = Path(self._reader.model_storage_directory)
        self.version = describe("easyocr", [self._folder / file])

    def read_lines(self, images: Sequence[Image.Image], vertical: bool = False) -> list[Reading]:
        """One at a time: EasyOCR does the same with any batch on a CPU, where padding costs more than it saves."""
        return [self._read(column_to_row(grey) if vertical else grey) for grey in map(to_grey, images)]

    def _read(self, row: NDArray[np.uint8]) -> Reading:
        ((_, text, confidence),) = self._reader.recognize(np.ascontiguousarray(row), reformat=False)
        return Reading(text, float(confidence))

    def read_page(self, image: Image.Image, name: str) -> Page:
        """EasyOCR's own detector joins glyphs across columns, so the embedded one finds the lines of a vertical page.

        It also serves where EasyOCR's is not on disk and may not be fetched.
        """
        boxes = self._line_finder.find_lines(image)
        vertical = sum((box.y1 - box.y0) - (box.x1 - box.x0) for box in boxes) > 0
        if not vertical and self._has_detector:
            found = self._reader.readtext(to_grey(image))
            glyphs = [Glyph(text, box_around(corners, image.size), float(score)) for corners, text, score in found]
        else:
            glyphs = [self._read_box(image, box, vertical) for box in boxes]
        return assemble_page(name, image.size, ([glyph] for glyph in glyphs))

    def _read_box(self, page: Image.Image, box: Box, vertical: bool) -> Glyph:
        ((text, confidence),) = self.read_lines([page.crop(box)], vertical and box.y1 - box.y0 > box.x1 - box.x0)
        return Glyph(text, box, confidence)

    @cached_property
    def _line_finder(self) -> RapidEngine:
        return RapidEngine(Settings(threads=self._threads))

    @cached_property
    def _has_detector(self) -> bool:
        """Loads it, on the first horizontal page."""
        if usable := self._reader.download_enabled or (self._folder / _DETECTOR).exists():
            with _fetching(_DETECTOR, self._reader.download_enabled):
                self._reader.setDetector("craft")
        return usable


@contextmanager
def _fetching(file: str, enabled: bool) -> Iterator[None]:
    """EasyOCR downloads every model to one temp.zip, so threads and processes that may download take turns."""
    if not enabled:
        yield
        return
    from filelock import FileLock

    (folder := cache_folder() / "engines").mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "easyocr.lock"), downloading(f"easyocr's {file}"):
        yield


def _own_network(folder: Path, code: str) -> str | None:
    """The name of the user's recogniser for the language, in EasyOCR's layout: NAME.yaml, NAME.py and NAME.pth."""
    for file in sorted(folder.glob("*.yaml")):
        try:
            if code in yaml.safe_load(file.read_bytes())["lang_list"]:
                return file.stem
        except (yaml.YAMLError, KeyError, TypeError) as error:
            raise HomoglyphError(f"{file} does not describe an EasyOCR model: {error!r}") from None
    return None
