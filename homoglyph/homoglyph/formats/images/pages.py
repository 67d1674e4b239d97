"""The page images of a book: a folder of images, a PDF, a multi-page TIFF, or one image."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from PIL import Image, ImageOps, ImageSequence

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph.formats.folders import files_under, same_names, subfolder_of
from homoglyph.formats.images.files import on_paper, open_image
from homoglyph.formats.limits import MAX_PAGES, MAX_PIXELS, check_limit
from homoglyph.formats.suffixes import IMAGE_SUFFIXES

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
        return legible(self.path.name) if self.number is None else f"{self.name.rpartition('/')[2]}.png"


@contextmanager
def page_images(path: Path) -> Iterator[list[PageImage]]:
    """The pages in order. Those of `book.pdf` or `book.tif` are named `book_0001` and so on.

    A page in a subfolder is named with it, as `vol1/p1`.
    """
    if path.is_dir():
        yield _in_folder(path)
    elif not path.exists():
        raise HomoglyphError(f"{path} does not exist.")
    elif _is_pdf(path):
        with _blaming(path), _ONE_AT_A_TIME:
            document = _open_pdf(path)
        with document:
            yield _numbered(path, len(document), partial(_pdf_page, document))
    elif path.suffix.lower() in _TIFF_SUFFIXES:
        with _blaming(path):
            tiff = Image.open(path)
        with tiff:
            with _blaming(path):
                count = _frame_count(tiff)
            yield _numbered(path, count, partial(_tiff_page, tiff)) if count > 1 else [_single(path)]
    elif _is_image(path):
        yield [_single(path)]
    else:
        raise HomoglyphError(f"{path} is not a folder of images, a PDF, a TIFF or an image.")


def match_pages(names: Sequence[str], images: Sequence[PageImage]) -> dict[str, PageImage]:
    """The image of each page that a reading names, where there is one.

    Pages inside a PDF or a TIFF have no names of their own, so they go in order if the counts agree, and otherwise by
    the number that ends each name.
    """
    if len(images) == len(names) == 1:
        return {names[0]: images[0]}
    if images[0].number is None or images[0].path != images[-1].path:
        by_name = {image.name: image for image in images}
        found = same_names(names, by_name)
        return {name: by_name[found[name]] for name in names if name in found}
    numbers = {name: int(digits[1]) for name in names if (digits := re.search(r"(\d{1,9})\D*$", name))}
    numbered = len(set(numbers.values())) == len(names)
    if len(names) == len(images):
        return dict(zip(sorted(numbers, key=numbers.__getitem__) if numbered else names, images, strict=True))
    first = 0 if 0 in numbers.values() else 1
    return {name: images[n - first] for name, n in numbers.items() if numbered and n - first < len(images)}


def _in_folder(folder: Path) -> list[PageImage]:
    pages = pages_under(folder)
    if not pages:
        raise HomoglyphError(f"{folder} holds no page images, such as PNG, JPEG, TIFF or PDF files.")
    if len(pages) == 1 and _is_pdf(pages[0].path):
        with _blaming(f"{folder} holds no page images, and {pages[0].path.name}"), _ONE_AT_A_TIME:
            _open_pdf(pages[0].path).close()
    name, count = Counter(page.name for page in pages).most_common(1)[0]
    if count > 1:
        raise HomoglyphError(f"{folder} holds {count} images named {name}. Keep one for each page.")
    return pages


def pages_under(folder: Path) -> list[PageImage]:
    """The pages of every image and PDF. A PDF gives way to images that have its pages' names."""
    files = files_under(folder)
    pages = [
        replace(page, name=subfolder_of(file, folder) + page.name)
        for file in files
        if holds_pages(file)
        for page in pages_in(file)
    ]
    uses = Counter(page.name for page in pages if not _is_pdf(page.path))
    return [page for page in pages if not (_is_pdf(page.path) and uses[page.name])]


def pages_in(file: Path) -> list[PageImage]:
    """One file's pages, each of which opens it anew. A corrupt file is one page, to be named when it is loaded."""
    count, draw = 1, partial(_page_of_pdf if _is_pdf(file) else open_image, file)
    with suppress(HomoglyphError), _blaming(file):
        if _is_pdf(file):
            with _ONE_AT_A_TIME, _open_pdf(file) as document:
                count = len(document)
        elif file.suffix.lower() in _TIFF_SUFFIXES:
            with Image.open(file) as tiff:
                count = _frame_count(tiff)
    if count > 1:
        return _numbered(file, count, draw)
    return [replace(_single(file), load=_numbered(file, 1, draw)[0].load) if _is_pdf(file) else _single(file)]


def holds_pages(file: Path) -> bool:
    return _is_pdf(file) or _is_image(file)


def _is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


def _is_image(file: Path) -> bool:
    """By its suffix, or else by its content: a scanner or an archive may write `page.001`, or no suffix at all."""
    if file.suffix.lower() in IMAGE_SUFFIXES:
        return True
    with suppress(HomoglyphError), _blaming(file), Image.open(file, formats=("PNG", "JPEG", "JPEG2000", "TIFF")):
        return True
    return False


def _open_pdf(path: Path) -> Any:
    import pypdfium2

    return pypdfium2.PdfDocument(path)


def _page_of_pdf(path: Path, index: int) -> Image.Image:
    with _open_pdf(path) as document:
        return _pdf_page(document, index)


def _frame_count(tiff: Image.Image) -> int:
    """Counting stops just past the limit, since Pillow's time grows with the square of the count."""
    return sum(1 for _ in islice(ImageSequence.Iterator(tiff), MAX_PAGES + 1))


def _single(file: Path) -> PageImage:
    name = file.stem if _is_pdf(file) or file.suffix.lower() in IMAGE_SUFFIXES else file.name
    return PageImage(legible(name), file, partial(open_image, file))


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
