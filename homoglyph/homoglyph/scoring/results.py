"""Pairing an engine's results with their truth."""

from dataclasses import replace
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.formats.ocr.results import has_boxes, result_pages
from homoglyph.formats.reading_order import in_reading_order
from homoglyph.pages import Page
from homoglyph.scoring.transcripts import Transcript, from_pages


def pair_by_position(truths: list[str], result: Any) -> tuple[list[str], list[str]]:
    """A truth for each page. One truth may also cover all the pages, or one page have a truth for each line."""
    readings = [page.text for page in _ordered_pages(result)]
    if 1 in (len(truths), len(readings)):
        return ["\n".join(truths)], ["\n".join(readings)]
    return truths, readings


def result_transcript(label: str, result: Any, truth: Transcript) -> Transcript:
    """The result's pages, to be paired with those of `truth` by name."""
    pages = _ordered_pages(result)
    if not all(page.name for page in pages):
        if truth.kind == "named" and max(len(truth.texts), len(pages)) > 1:
            raise HomoglyphError("The truth names its pages and the results do not. Give a dict from names to results.")
        pages = [replace(page, name=f"page {number}") for number, page in enumerate(pages, 1)]
    reading = from_pages(label, pages)
    return replace(reading, kind="page") if len(pages) == 1 else reading


def _ordered_pages(result: Any) -> list[Page]:
    """Engines list the columns of a vertical page from the left."""
    return [replace(p, lines=in_reading_order(p.lines)) if has_boxes(p) else p for p in result_pages(result)]
