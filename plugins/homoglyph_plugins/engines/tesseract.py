"""Tesseract, through tesserocr. Its models are the system's, or a folder of .traineddata files."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
from PIL import Image

from homoglyph.engines import Reading, Settings
from homoglyph.errors import HomoglyphError, require_extra
from homoglyph.formats.images import to_grey
from homoglyph.pages import Box, Glyph, Page
from homoglyph_plugins.engines._shared import assemble_page, describe, require_lang

MODELS = {"zhs": "chi_sim", "zht": "chi_tra", "ja": "jpn", "ko": "kor"}
_SYSTEM_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
)
# Tesseract splits Chinese and Japanese into "words" and puts spaces between them.
_FALSE_SPACE = regex.compile(r"(?<=[^\p{ASCII}\p{Hangul}]) +| +(?=[^\p{ASCII}\p{Hangul}])")


class TesseractEngine:
    def __init__(self, settings: Settings) -> None:
        require_extra("tesseract", "tesserocr")
        self._model = MODELS[require_lang("tesseract", settings.lang)]
        self._folder = settings.weights or _system_folder(self._model)
        self._readers: dict[bool, Any] = {}
        self._reader(vertical=False)
        files = (self._model_file(vertical) for vertical in (False, True))
        self.version = describe("tesserocr", filter(Path.exists, files))

    def read_lines(self, images: Sequence[Image.Image], vertical: bool = False) -> list[Reading]:
        from tesserocr import PSM

        reader = self._reader(vertical)
        readings = []
        for image in images:
            # Tesseract's line finder gives up on some short names. A raw line skips it; a column then lies on its side.
            _show(reader, image.transpose(Image.Transpose.ROTATE_90) if vertical else image, PSM.RAW_LINE)
            readings.append(Reading(_tidy(reader.GetUTF8Text()), reader.MeanTextConf() / 100))
        return readings

    def read_page(self, image: Image.Image, name: str) -> Page:
        """Whole lines only, since its glyph boxes drift. Both directions are read, and the surer reading kept."""
        directions = [vertical for vertical in (False, True) if self._model_file(vertical).exists()]
        lines = max((self._page_lines(image, vertical) for vertical in directions), key=_sure_characters)
        return assemble_page(name, image.size, [[line] for line in lines])

    def _page_lines(self, image: Image.Image, vertical: bool) -> list[Glyph]:
        from tesserocr import PSM, RIL, iterate_level

        reader = self._reader(vertical)
        _show(reader, image, PSM.SINGLE_BLOCK_VERT_TEXT if vertical else PSM.AUTO)
        if not reader.GetUTF8Text().strip():
            return []
        level = RIL.TEXTLINE
        return [
            Glyph(_tidy(line.GetUTF8Text(level)), Box(*line.BoundingBox(level)), line.Confidence(level) / 100)
            for line in iterate_level(reader.GetIterator(), level)
            if not line.Empty(level)
        ]

    def _model_file(self, vertical: bool) -> Path:
        return self._folder / f"{self._model}{'_vert' if vertical else ''}.traineddata"

    def _reader(self, vertical: bool) -> Any:
        from tesserocr import PyTessBaseAPI

        if vertical not in self._readers:
            file = self._model_file(vertical)
            if not file.exists():
                raise _no_model(file.stem, f"in {self._folder}")
            # Some models load their other-direction twin as a second language, which doubles the time.
            variables = {"preserve_interword_spaces": "1", "debug_file": os.devnull, "tessedit_load_sublangs": ""}
            self._readers[vertical] = PyTessBaseAPI(path=str(self._folder), lang=file.stem, variables=variables)
        return self._readers[vertical]


def _show(reader: Any, image: Image.Image, mode: int) -> None:
    reader.SetPageSegMode(mode)
    reader.SetImageBytes(to_grey(image).tobytes(), image.width, image.height, 1, image.width)


def _tidy(text: str) -> str:
    return _FALSE_SPACE.sub("", " ".join(text.split()))


def _sure_characters(lines: list[Glyph]) -> float:
    """Text read in the wrong direction is long too, but at a confidence under a half."""
    return sum(len(line.text) * (line.confidence or 0) ** 4 for line in lines)


def _system_folder(model: str) -> Path:
    folders = [os.environ.get("TESSDATA_PREFIX"), *_SYSTEM_FOLDERS]
    if program := shutil.which("tesseract"):  # where conda and the Windows installer keep them
        folders += [f"{Path(program).parent}/../share/tessdata", f"{Path(program).parent}/tessdata"]
    for folder in filter(None, folders):
        if Path(folder, f"{model}.traineddata").exists():
            return Path(folder)
    raise _no_model(model, "on this machine")


def _no_model(model: str, where: str) -> HomoglyphError:
    return HomoglyphError(
        f"tesseract has no {model}.traineddata {where}. Install it (Debian: apt install "
        f"tesseract-ocr-{model.replace('_', '-')}), or set TESSDATA_PREFIX to a folder that holds it."
    )
