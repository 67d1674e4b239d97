"""What PaddleOCR, EasyOCR and RapidOCR return in Python, read as pages. Their shapes tell them apart."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path, PureWindowsPath
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.formats.ocr.engine_json import LINE_KEYS, read_engine_json
from homoglyph.formats.ocr.pieces import NO_BOX, DraftPage, Fault
from homoglyph.formats.suffixes import IMAGE_SUFFIXES
from homoglyph.pages import Line, Page

_PADDLE_FIELDS = (
    *("input_path", "page_index", "rec_texts", "rec_scores", "rec_polys", "rec_boxes", "dt_polys"),
    *("text_word", "text_word_boxes"),
)


def is_result(value: Any) -> bool:
    """Whether this is an engine's result or a `Page`, or a list of them, or a mapping from page names to them."""
    if isinstance(value, Page) or is_rapid(value) or _is_paddle(value):
        return True
    if isinstance(value, Mapping):
        return text_key(value) is not None or is_result(list(value.values()))
    if not isinstance(value, list | tuple) or any(isinstance(item, str | os.PathLike) for item in value):
        return False
    return any(text_key(item) is not None or is_result(item) or _is_blank_list(item) for item in value)


def is_rapid(value: Any) -> bool:
    """An output object of RapidOCR 2 or 3. A data frame has its columns as attributes too, but no such field."""
    return "txts" in getattr(value, "__dataclass_fields__", ())


def text_key(line: Any) -> str | int | None:
    """Where one line of a result keeps its text, or None if this is no such line."""
    match line:
        case {"rec_text": str()}:  # PaddleOCR 3's recogniser alone
            return "rec_text"
        case {}:
            return next((text for box, text, _ in LINE_KEYS.values() if box in line and text in line), None)
        case [str(), Real()]:  # PaddleOCR 2, after the box if there is one
            return 0
        case [outline, str(), *_] if not isinstance(outline, str | None):  # EasyOCR, and RapidOCR 1
            return 1
    return None


def result_pages(result: Any) -> list[Page]:
    """The pages of whatever `is_result`, with lines in the engine's order and named by position, from 0.

    A page is named as its key or its image is, or else "". A line that was read without detection has `NO_BOX`.
    """
    if isinstance(result, Page):
        return [result]
    if isinstance(result, Mapping) and not _is_paddle(result) and text_key(result) is None:
        return [page for name, each in result.items() for page in _named(result_pages(each), _image_name(name))]
    if isinstance(result, list | tuple) and any(isinstance(each, Page) for each in result):
        return [page for each in result for page in result_pages(each)]
    try:
        return list(map(_page, read_engine_json(_as_saved(result))))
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


def _is_paddle(value: Any) -> bool:
    return isinstance(value, Mapping) and ("rec_texts" in value or isinstance(value.get("res"), Mapping))


def _is_blank_list(value: Any) -> bool:
    return isinstance(value, list) and all(item is None for item in value)


def _as_saved(value: Any) -> Any:
    """The result as it would be in a JSON file, without the images that it carries."""
    if is_rapid(value):
        boxes, texts = getattr(value, "boxes", None), value.txts or ()
        outlines = [NO_BOX] * len(texts) if boxes is None else boxes
        return _plain(list(zip(outlines, texts, value.scores if texts else (), strict=True)))
    match value:
        case {"rec_texts": _}:
            return {name: _plain(value[name]) for name in _PADDLE_FIELDS if name in value}
        case {"res": inner}:
            return _as_saved(inner)
        case {"rec_text": text}:
            return {"rec_texts": [text], "rec_boxes": [list(NO_BOX)], "rec_scores": [value.get("rec_score")]}
        case [str(), Real()]:
            return _plain([NO_BOX, value])
        case [_, [str(), Real()]] if text_key(value[0]) is None:
            return _plain(value)
        case tuple([list() | None as lines, None | [Real(), *_]]):  # RapidOCR 1 adds its timings
            return _as_saved(lines)
        case [*items] if text_key(value) is None:
            return list(map(_as_saved, items))
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _page(draft: DraftPage) -> Page:
    lines = (Line(str(k), tuple(piece.glyph for piece in line.pieces)) for k, line in enumerate(draft.lines))
    return Page(PureWindowsPath(draft.image or "").stem, tuple(lines), draft.size)


def _image_name(key: Any) -> str:
    path = PureWindowsPath(str(key))
    return path.stem if path.suffix.lower() in IMAGE_SUFFIXES else str(key)


def _named(pages: list[Page], name: str) -> list[Page]:
    return [replace(page, name=f"{name}_{k:04}" if len(pages) > 1 else name) for k, page in enumerate(pages, 1)]
