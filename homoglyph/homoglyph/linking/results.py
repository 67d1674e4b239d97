"""An engine's result as one side of a link."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.formats.ocr.results import is_result, result_pages
from homoglyph.linking.frames import Frame
from homoglyph.linking.joining import Side
from homoglyph.pages import Glyph, Line


def side_of(given: Any, other: Any, source: str, on: Sequence[Any], block: Sequence[Any]) -> Side:
    """A table as it is. A result becomes a table of the `other` side's kind, with a row a line, linked on its text."""
    if not is_result(given):
        return Side(Frame(given, source), on, block)
    from homoglyph.formats.ocr.writers import as_table  # it brings lxml

    if len(on) != 1:
        raise HomoglyphError("An engine's result has one text a line, so link it on one column.")
    pages = (
        replace(page, name=page.name or str(number), lines=tuple(_whole(line) for line in page.lines if line.glyphs))
        for number, page in enumerate(result_pages(given))
    )
    table = as_table(list(pages))
    if not is_result(other):
        kind = Frame(other, "The table that a result is linked with")
        table = kind.like({name: kind.column(table[name].combine_chunks()) for name in table.column_names})
    return Side(Frame(table, "The engine's result"), ["text"], block)


def _whole(line: Line) -> Line:
    confidences = [glyph.confidence for glyph in line.glyphs if glyph.confidence is not None]
    return Line(line.name, (Glyph(line.text, line.box, min(confidences, default=None)),))
