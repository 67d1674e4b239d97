"""Tesseract, through tesserocr. Its models are the system's, or a folder of .traineddata files."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from PIL import Image

from homoglyph.engines import Reading, Settings
from homoglyph.errors import HomoglyphError, require_extra
from homoglyph.formats.images.files import to_grey
from homoglyph.pages import Box, Glyph, Line, Page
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
_FALSE_SPACE = re.compile(r"(?<=[^\0-\x7f]) +| +(?=[^\0-\x7f])")
# Tesseract's layout analysis often drops or shreds rows of Hangul, so a Korean page is also read as one block, whose
# rows are cut where they cross from column to column. The analysis stands only if its text is this much surer.
_CLEARLY_SURER = 1.05
_GUTTER = 2  # in heights of the row


class TesseractEngine:
    def __init__(self, settings: Settings) -> None:
        require_extra("tesseract", "tesserocr")
        self._model = MODELS[require_lang("tesseract", settings.lang)]
        self._is_korean = settings.lang == "ko"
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
            readings.append(Reading(self._tidy(reader.GetUTF8Text()), reader.MeanTextConf() / 100))
        return readings

    def read_page(self, image: Image.Image, name: str) -> Page:
        """Whole lines only, since its glyph boxes drift. Both directions are read, and the surer reading kept."""
        from tesserocr import PSM

        readings = [self._page_lines(image, PSM.AUTO, vertical=False)]
        if self._is_korean:
            block = self._page_lines(image, PSM.SINGLE_BLOCK, vertical=False)
            if _sure_characters(readings[0]) < _CLEARLY_SURER * _sure_characters(block):
                readings = [block]
        if self._model_file(vertical=True).exists():
            readings.append(self._page_lines(image, PSM.SINGLE_BLOCK_VERT_TEXT, vertical=True))
        return assemble_page(name, image.size, [[line] for line in max(readings, key=_sure_characters)])

    def _page_lines(self, image: Image.Image, mode: int, *, vertical: bool) -> list[Glyph]:
        from tesserocr import PSM, RIL, iterate_level

        reader = self._reader(vertical)
        _show(reader, image, mode)
        whole = reader.GetUTF8Text()
        if not whole.strip():
            return []
        if self._is_korean:
            return list(_korean_lines(reader, whole, cut=mode == PSM.SINGLE_BLOCK))
        level = RIL.TEXTLINE
        return [
            Glyph(self._tidy(line.GetUTF8Text(level)), Box(*line.BoundingBox(level)), line.Confidence(level) / 100)
            for line in iterate_level(reader.GetIterator(), level)
            if not line.Empty(level)
        ]

    def _tidy(self, text: str) -> str:
        text = " ".join(text.split())
        return text if self._is_korean else _FALSE_SPACE.sub("", text)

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


def _korean_lines(reader: Any, whole: str, *, cut: bool) -> Iterator[Glyph]:
    """Its lines have a space after most syllables, so their text is taken from `whole`, the page's."""
    from tesserocr import RIL, iterate_level

    lines: list[list[Glyph]] = []
    parts = iter(re.findall(r"\s*\S", whole))
    for word in iterate_level(reader.GetIterator(), RIL.WORD):
        if word.Empty(RIL.WORD) or not (text := word.GetUTF8Text(RIL.WORD).strip()):
            continue
        box, row = Box(*word.BoundingBox(RIL.WORD)), Box(*word.BoundingBox(RIL.TEXTLINE))
        reach = max(glyph.box.x1 for glyph in lines[-1]) if lines else 0
        if not lines or word.IsAtBeginningOf(RIL.TEXTLINE) or (cut and box.x0 - reach > _GUTTER * (row.y1 - row.y0)):
            lines.append([])
        with_space = "".join(islice(parts, len("".join(text.split()))))
        # A word that it could not place has a box far taller than its row.
        inside = Box(max(box.x0, row.x0), max(box.y0, row.y0), min(box.x1, row.x1), min(box.y1, row.y1))
        lines[-1].append(Glyph(with_space, inside, word.Confidence(RIL.WORD) / 100))
    for words in lines:
        line = Line("", tuple(words))
        yield Glyph(" ".join(line.text.split()), line.box, fmean(glyph.confidence or 0 for glyph in words))


def _sure_characters(lines: list[Glyph]) -> float:
    """Text read in the wrong direction is long too, but at a confidence under a half."""
    return sum(len(line.text.replace(" ", "")) * (line.confidence or 0) ** 4 for line in lines)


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
