"""What PaddleOCR, EasyOCR and RapidOCR return in Python, read as pages."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.formats.ocr.engine_json import read_engine_json
from homoglyph.formats.ocr.pieces import NO_BOX, DraftPage, Fault
from homoglyph.formats.ocr.shapes import as_saved, is_paddle_page, is_rapid, line_shape, unwrapped
from homoglyph.formats.suffixes import IMAGE_SUFFIXES
from homoglyph.pages import Line, Page


def is_result(value: Any) -> bool:
    """Whether this is an engine's result or a `Page`, or a list of them, or a mapping from page names to them."""
    if isinstance(value, Page) or is_rapid(value):
        return True
    if isinstance(value, Mapping):
        return not _is_by_name(value) or is_result(list(value.values()))
    if not isinstance(value, list | tuple) or any(isinstance(item, str | os.PathLike) for item in value):
        return False
    return any(line_shape(item) or is_result(item) or _is_blank_list(item) for item in value)


def result_pages(result: Any) -> list[Page]:
    """The pages of whatever `is_result`, with lines in the engine's order and named by position, from 0.

    A page is named as its key or its image is, or else "". A line that was read without detection has `NO_BOX`.
    """
    if isinstance(result, Page):
        return [result]
    if isinstance(result, Mapping) and _is_by_name(result):
        return [page for name, each in result.items() for page in _named(result_pages(each), _image_name(name))]
    if isinstance(result, list | tuple) and any(isinstance(each, Page) for each in result):
        return [page for each in result for page in result_pages(each)]
    try:
        return list(map(_page, read_engine_json(as_saved(result))))
    except Fault as fault:
        raise HomoglyphError(f"The engine's result cannot be read: {fault}.") from None


def has_boxes(page: Page) -> bool:
    return not page.text.strip() or any(line.box != NO_BOX for line in page.lines if line.glyphs)


def pages_of_book(result: Any, book: Path) -> list[Page]:
    """The result's pages. Where they do not name their images, they are those of `book` in order."""
    from homoglyph.formats.images.pages import page_images

    pages = result_pages(result)
    require_boxes(pages)
    if all(page.name for page in pages):
        return pages
    with page_images(book) as images:
        if len(images) != len(pages):
            raise HomoglyphError(
                f"{book} has {len(images):,} pages, and the results {len(pages):,}. Give a result for each page in "
                "order, or a dict from the images' names to their results."
            )
        return [replace(page, name=image.name) for page, image in zip(pages, images, strict=True)]


def require_boxes(pages: Sequence[Page]) -> None:
    if not all(map(has_boxes, pages)):
        raise HomoglyphError("Checking text against a page needs its boxes. Run the engine with detection on.")


def _is_by_name(mapping: Mapping[Any, Any]) -> bool:
    """Whether its keys name pages, as opposed to the fields of one page or line."""
    return unwrapped(mapping) is mapping and not (is_paddle_page(mapping) or line_shape(mapping))


def _is_blank_list(value: Any) -> bool:
    return isinstance(value, list) and all(item is None for item in value)


def _page(draft: DraftPage) -> Page:
    lines = (Line(str(k), tuple(piece.glyph for piece in line.pieces)) for k, line in enumerate(draft.lines))
    return Page(PureWindowsPath(draft.image or "").stem, tuple(lines), draft.size)


def _image_name(key: Any) -> str:
    path = PureWindowsPath(str(key))
    return path.stem if path.suffix.lower() in IMAGE_SUFFIXES else str(key)


def _named(pages: list[Page], name: str) -> list[Page]:
    return [replace(page, name=f"{name}_{k:04}" if len(pages) > 1 else name) for k, page in enumerate(pages, 1)]
