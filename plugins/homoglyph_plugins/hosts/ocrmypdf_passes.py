"""The two passes of `ocrmypdf --homoglyph`: OCRmyPDF prepares each page's image, then all are read as one book."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine
from ocrmypdf.exceptions import BadArgsError
from PIL import Image

from homoglyph.books.api import flag
from homoglyph.books.reading.engine_runs import read_with_engine
from homoglyph.books.reading.files import PageProblem
from homoglyph.books.store.folder import check_output
from homoglyph.engines import Engine, load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.pages import page_images
from homoglyph.pages import Page
from homoglyph_plugins.engines.tesseract import MODELS
from homoglyph_plugins.hosts.text_layer import write_text_layer

log = logging.getLogger(__name__)
_LANGS = {f"{model}{suffix}": lang for lang, model in MODELS.items() for suffix in ("", "_vert")}


class PageCollector(TesseractOcrEngine):
    """The first pass, which only keeps each page's image. Tesseract still finds its rotation and skew."""

    @staticmethod
    def version() -> str:
        return version("homoglyph")

    @staticmethod
    def creator_tag(options: Any) -> str:
        return f"homoglyph {version('homoglyph')} + {_engine_name(options)}"

    def __str__(self) -> str:
        return f"homoglyph {self.version()}"

    @staticmethod
    def languages(options: Any) -> set[str]:
        """An empty set lets any through. `prepare` has checked them, and only deskewing needs Tesseract's models."""
        return set(TesseractOcrEngine.languages(options)) if options.deskew else set()

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: Any) -> None:
        shutil.copyfile(input_file, output_pdf.with_suffix(".png"))


def prepare(options: Any) -> None:
    """Refuse what cannot work, before any page is drawn."""
    with _as_bad_arguments():
        if options.ocr_engine != "auto" or options.pdf_renderer not in ("auto", "sandwich"):
            raise HomoglyphError("--homoglyph reads and writes the text itself: omit --ocr-engine and --pdf-renderer.")
        if review := _review_folder(options):
            if review.exists() and not review.is_dir():
                raise HomoglyphError(f"--homoglyph-review needs a folder, and {review} is a file.")
            files = (options.input_file, options.output_file, options.sidecar)
            check_output(review, [Path(file) for file in files if isinstance(file, str | os.PathLike)])
        if not hasattr(_load(options), "read_page"):
            raise HomoglyphError(f"{_engine_name(options)} reads single lines, and cannot read a page.")
    # OCRmyPDF's own renderer loses the characters beyond U+FFFF that no installed font has.
    options.pdf_renderer = "sandwich"


def write_layers(results: Sequence[Any], work_folder: Path, options: Any) -> None:
    """The second pass. Each result names the text-only PDF and the text file that OCRmyPDF awaits for a page."""
    if not results:
        return
    (folder := work_folder / "pages").mkdir()
    images = [result.ocr.with_suffix(".png").rename(folder / f"page_{result.pageno + 1:04}.png") for result in results]
    with _as_bad_arguments():
        pages = {page.name: page for page in _corrected_pages(folder, options)}
    for result, path in zip(results, images, strict=True):
        page = pages.get(path.stem, Page(path.stem, ()))
        with Image.open(path) as image:
            write_text_layer(page, image.size, image.info["dpi"], result.ocr)
        result.text.write_text(page.text + "\n", "utf-8")


def _corrected_pages(folder: Path, options: Any) -> Sequence[Page]:
    with page_images(folder) as images:
        reading = read_with_engine(_engine_name(options), partial(_load, options), images, None, options.jobs or None)
    if not reading.pages:
        raise HomoglyphError(f"No page could be read. {reading.problems[0].message}")
    _warn(reading.problems)
    if not any(page.text.strip() for page in reading.pages):
        log.warning("homoglyph found no text.")
        return reading.pages
    flagged = flag(folder, reading.pages, workers=options.jobs or None)
    unread = {problem.page for problem in reading.problems}
    _warn([problem for problem in flagged.problems if problem.page not in unread])
    log.info("homoglyph corrected %(corrections)d of %(characters)d characters.", flagged.summary)
    if review := _review_folder(options):
        flagged.save(review)
    return flagged.corrected


def _warn(problems: Sequence[PageProblem]) -> None:
    for problem in problems:
        log.warning("%s: %s", problem.page, problem.message)


def _engine_name(options: Any) -> str:
    return getattr(options, "homoglyph_engine", None) or "rapidocr"


def _review_folder(options: Any) -> Path | None:
    folder = getattr(options, "homoglyph_review", None)
    return Path(folder) if folder else None


def _load(options: Any) -> Engine:
    """English is OCRmyPDF's default, and every engine reads it beside its own script."""
    codes = set(options.languages) - {"eng"}
    langs = {_LANGS.get(code) for code in codes}
    if None in langs or len(langs) > 1:
        raise HomoglyphError(
            f"--homoglyph takes one of {', '.join(MODELS.values())} as -l, not {'+'.join(sorted(codes))}."
        )
    weights = getattr(options, "homoglyph_weights", None)
    return load_engine(_engine_name(options), lang=next(iter(langs), None), weights=weights, threads=1)


@contextmanager
def _as_bad_arguments() -> Iterator[None]:
    """So that OCRmyPDF prints one message, and no traceback."""
    try:
        yield
    except HomoglyphError as error:
        message = str(error).replace("--lang: zhs, zht, ja or ko", f"-l: {', '.join(MODELS.values())}")
        raise BadArgsError(message) from None
