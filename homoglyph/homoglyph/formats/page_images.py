"""The page images of a book: a folder of images, a PDF, a multi-page TIFF, or one image."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from PIL import Image, ImageOps, ImageSequence

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible, natural_order
from homoglyph.formats.images import IMAGE_SUFFIXES, on_paper, open_image
from homoglyph.formats.limits import MAX_PAGES, MAX_PIXELS, check_limit

_TIFF_SUFFIXES = (".tif", ".tiff")
_POINTS_PER_INCH = 72
_DPI_WITHOUT_A_SCAN = 300
# PDFium is not thread-safe even across documents, and a TIFF has one read position.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class PageImage:
    """`load` raises HomoglyphError for a corrupt page. `number` counts from 1 inside a PDF or a TIFF."""

    name: str
    path: Path
    load: Callable[[], Image.Image]
    number: int | None = None

    @property
    def file_name(self) -> str:
        """For a page of a PDF or a TIFF, the name that its image would have."""
        return legible(self.path.name) if self.number is None else f"{self.name}.png"


@contextmanager
def page_images(path: Path) -> Iterator[list[PageImage]]:
    """The pages in order. Those of `book.pdf` or `book.tif` are named `book_0001` and so on."""
    if path.is_dir():
        yield _in_folder(path)
    elif not path.exists():
        raise HomoglyphError(f"{path} does not exist.")
    elif path.suffix.lower() == ".pdf":
        import pypdfium2

        with _blaming(path), _ONE_AT_A_TIME:
            document = pypdfium2.PdfDocument(path)
        with document:
            yield _numbered(path, len(document), partial(_pdf_page, document))
    elif path.suffix.lower() in _TIFF_SUFFIXES:
        with _blaming(path):
            tiff = Image.open(path)
        with tiff:
            with _blaming(path):
                count = _frame_count(tiff)
            yield _numbered(path, count, partial(_tiff_page, tiff)) if count > 1 else [_single(path)]
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        yield [_single(path)]
    else:
        raise HomoglyphError(f"{path} is not a folder of images, a PDF, a TIFF or an image.")


def match_pages(names: Sequence[str], images: Sequence[PageImage]) -> dict[str, PageImage]:
    """The image of each page that a reading names, where there is one.

    Pages inside a PDF or a TIFF have no names of their own, so they go in order if the counts agree, and otherwise by
    the number that ends each name.
    """
    by_name = {_plain(name): image for image in images for name in (legible(image.path.name), image.name)}
    if len(images) == len(names) == 1:
        return {names[0]: images[0]}
    if images[0].number is None or images[0].path != images[-1].path:
        exact = {image.name: image for image in images}
        return {name: exact.get(name, by_name[_plain(name)]) for name in names if _plain(name) in by_name}
    numbers = {name: int(found[1]) for name in names if (found := re.search(r"(\d{1,9})\D*$", name))}
    numbered = len(set(numbers.values())) == len(names)
    if len(names) == len(images):
        return dict(zip(sorted(numbers, key=numbers.__getitem__) if numbered else names, images, strict=True))
    first = 0 if 0 in numbers.values() else 1
    return {name: images[n - first] for name, n in numbers.items() if numbered and n - first < len(images)}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _in_folder(folder: Path) -> list[PageImage]:
    files = [file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES and file.name[0] != "."]
    if not files:
        raise HomoglyphError(f"{folder} holds no page images ({', '.join(sorted(IMAGE_SUFFIXES))}).")
    stem, count = Counter(file.stem for file in files).most_common(1)[0]
    if count > 1:
        raise HomoglyphError(f"{folder} holds {count} images named {stem}. Keep one for each page.")
    return [page for file in sorted(files, key=natural_order) for page in _frames(file)]


def _frames(file: Path) -> list[PageImage]:
    count = 1
    if file.suffix.lower() in _TIFF_SUFFIXES:
        with suppress(HomoglyphError), _blaming(file), Image.open(file) as tiff:  # a corrupt one is named when loaded
            count = _frame_count(tiff)
    return _numbered(file, count, partial(open_image, file)) if count > 1 else [_single(file)]


def _frame_count(tiff: Image.Image) -> int:
    """Counting stops just past the limit, since Pillow's time grows with the square of the count."""
    return sum(1 for _ in islice(ImageSequence.Iterator(tiff), MAX_PAGES + 1))


def _single(file: Path) -> PageImage:
    return PageImage(legible(file.stem), file, partial(open_image, file))


def _numbered(path: Path, count: int, draw: Callable[[int], Image.Image]) -> list[PageImage]:
    def load(index: int) -> Image.Image:
        with _blaming(f"Page {index + 1} of {path}"), _ONE_AT_A_TIME:
            return draw(index)

    if not count:
        raise HomoglyphError(f"{path} has no pages.")
    check_limit(path, count, MAX_PAGES, "pages")
    return [PageImage(f"{legible(path.stem)}_{i + 1:04}", path, partial(load, i), i + 1) for i in range(count)]


@contextmanager
def _blaming(source: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, ValueError, TypeError, Image.DecompressionBombError) as error:
        raise HomoglyphError(f"{source} cannot be read: {error}") from None


def _tiff_page(tiff: Image.Image, index: int) -> Image.Image:
    tiff.seek(index)
    _refuse_huge(*tiff.size)
    return on_paper(ImageOps.exif_transpose(tiff))


def _pdf_page(document: Any, index: int) -> Image.Image:
    """The page at the resolution of its scan, so that boxes made on the scan fit."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    page = document[index]
    try:
        width, height = page.get_size()
        scales = []
        for scan in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
            (left, bottom, right, top), (columns, rows) = scan.get_bounds(), scan.get_px_size()
            if (area := (right - left) * (top - bottom)) > width * height / 2:
                scales.append((columns * rows / area) ** 0.5)
        scale = max(scales, default=_DPI_WITHOUT_A_SCAN / _POINTS_PER_INCH)
        _refuse_huge(width * scale, height * scale)
        # The size is rounded up, so a scale that errs upwards would add a row of pixels and blur the rest.
        bitmap = page.render(scale=scale * (1 - 1e-5))
        image = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return image
    finally:
        page.close()


def _refuse_huge(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"it has {width * height:,.0f} pixels, and the limit is {MAX_PIXELS:,}.")
