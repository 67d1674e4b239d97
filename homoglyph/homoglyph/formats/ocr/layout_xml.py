"""ALTO, PAGE and NDLOCR's XML, in any version of their namespaces."""

import re
from collections import defaultdict
from typing import Any, Literal

from homoglyph.formats.ocr.markup import at, local_name
from homoglyph.formats.ocr.pieces import (
    NO_BOX,
    DraftLine,
    DraftPage,
    Piece,
    Word,
    box_around,
    box_of_size,
    finest,
    number,
    page_size,
    script_gaps,
    share,
    space,
    spaced,
)
from homoglyph.formats.ocr.tesseract_words import tesseract_gaps
from homoglyph.pages import Box, Glyph, printed_length

# Where an ALTO file's spaces are: at its SP elements, at some of those, or wherever the script has them.
_Spacing = Literal["stated", "tesseract", "unstated", "script"]
# For each of PAGE's values of textLineOrder: the axis, and its sign.
_LINE_ORDERS = {"left-to-right": (0, 1), "right-to-left": (0, -1), "top-to-bottom": (1, 1), "bottom-to-top": (1, -1)}


def read_alto(root: Any, version: int) -> list[DraftPage]:
    spacing = _alto_spacing(root) if version > 1 else "script"
    image = root.findtext(".//{*}sourceImageInformation/{*}fileName")
    pages = []
    for page in root.iter("{*}Page"):
        with at(page):
            lines = [DraftLine(line.get("ID"), _alto_line(line, spacing)) for line in page.iter("{*}TextLine")]
            pages.append(DraftPage(lines, image, page_size(page.get("WIDTH"), page.get("HEIGHT"))))
    return pages


def _alto_spacing(root: Any) -> _Spacing:
    software = " ".join(name.text or "" for name in root.iter("{*}softwareName")).lower()
    if "tesseract" in software:
        return "tesseract"
    return "stated" if "homoglyph" in software or root.find(".//{*}SP") is not None else "unstated"


def _alto_line(line: Any, spacing: _Spacing) -> list[Piece]:
    words: list[Word] = []
    after_space = set()
    for word in line.iterchildren("{*}String", "{*}HYP", "{*}SP"):
        if local_name(word) == "SP":
            after_space.add(len(words))
            continue
        with at(word):
            whole = Glyph(word.get("CONTENT", ""), _alto_box(word) or _alto_box(line) or NO_BOX, share(word.get("WC")))
            parts = [
                Piece(
                    Glyph(part.get("CONTENT", ""), _alto_box(part) or NO_BOX, share(part.get("GC") or word.get("WC"))),
                    part,
                )
                for part in word.iterchildren("{*}Glyph")
            ]
        pieces = finest(Piece(whole, word), parts)
        if words and local_name(word) == "HYP":
            words[-1] += pieces
        else:
            words.append(pieces)
    stated = [k in after_space for k in range(1, len(words))]
    if spacing == "tesseract":
        return spaced(words, map(all, zip(stated, tesseract_gaps(words), strict=True)))
    are_glyphs = all(printed_length(string.get("CONTENT", "")) <= 1 for string in line.iterchildren("{*}String"))
    is_stated = spacing == "stated" or (spacing == "unstated" and are_glyphs)
    return spaced(words, stated if is_stated else script_gaps(words))


def _alto_box(element: Any) -> Box | None:
    values = [element.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    return box_of_size(*values) if all(values) else None


def read_page_xml(root: Any, version: int) -> list[DraftPage]:
    pages = []
    for page in root.iter("{*}Page"):
        with at(page):
            lines = [line for region in _regions(page) for line in _region_lines(region, version)]
            size = page_size(page.get("imageWidth"), page.get("imageHeight"))
            pages.append(DraftPage(lines, page.get("imageFilename"), size))
    return pages


def _regions(page: Any) -> list[Any]:
    """Those that hold text, in the page's stated reading order; any that it leaves out come last."""
    order = page.find("{*}ReadingOrder")
    ranks = {name: rank for rank, name in enumerate([] if order is None else _referenced(order))}

    def rank(region: Any) -> int:
        named = (each.get("id") for each in (region, *region.iterancestors()))
        return next((ranks[name] for name in named if name in ranks), len(ranks))

    return sorted(page.iter("{*}TextRegion", "{*}TableCell"), key=rank)


def _referenced(group: Any) -> list[str]:
    own = [group.get("regionRef")] if group.get("regionRef") else []
    return own + [name for member in sorted(group.iterchildren("*"), key=_index) for name in _referenced(member)]


def _index(element: Any) -> float:
    with at(element):
        return number(element.get("index") or 0)


def _region_lines(region: Any, version: int) -> list[DraftLine]:
    elements = list(region.iterchildren("{*}TextLine"))
    if version > 1:
        lines = [DraftLine(line.get("id"), _with_margins(line)) for line in _in_stated_order(region, elements)]
    else:
        lines = [DraftLine(line.get("id"), _page_pieces(line)) for line in elements]
    if any(piece.glyph.text for line in lines for piece in line.pieces) or region.find("{*}TextRegion") is not None:
        return lines
    whole = _page_pieces(region)  # a transcription may stop at the region
    return [DraftLine(region.get("id"), whole)] if any(piece.glyph.text for piece in whole) else lines


def _in_stated_order(region: Any, lines: list[Any]) -> list[Any]:
    """By the lines' indices, or else as the region's own text lists them, or else by its textLineOrder."""
    if all(line.get("index") for line in lines):
        return sorted(lines, key=_index)
    custom = [re.search(r"readingOrder\s*\{\s*index:\s*(\d{1,9})", line.get("custom", "")) for line in lines]
    if len(indices := [int(found[1]) for found in custom if found]) == len(lines):  # as Transkribus writes them
        return [lines[k] for k in sorted(range(len(lines)), key=indices.__getitem__)]
    by_text = defaultdict(list)
    for line in lines:
        by_text[_own_text(line).strip()].append(line)
    listed = [by_text[text].pop(0) for text in map(str.strip, _own_text(region).split("\n")) if by_text[text]]
    if any(_own_text(line).strip() for line in listed) and not any(left for text, left in by_text.items() if text):
        return listed + by_text[""]
    stated = (each.get("textLineOrder") for each in (region, *region.iterancestors()))
    if order := _LINE_ORDERS.get(next(filter(None, stated), "")):
        axis, sign = order
        return sorted(lines, key=lambda line: sign * sum(_page_box(line)[axis::2]))
    return lines


def best_text(element: Any) -> Any:
    """The TextEquiv of a PAGE element that is read, and so also the one that is corrected."""
    return min(element.iterchildren("{*}TextEquiv"), key=_index, default=None)


def _own_text(element: Any) -> str:
    best = best_text(element)
    return "" if best is None else best.findtext("{*}Unicode") or ""


def _with_margins(line: Any) -> list[Piece]:
    """The line's pieces, with the spaces at its ends, such as a paragraph's indent. A line break is the file's own."""
    pieces, text = _page_pieces(line), _own_text(line)
    if "\n" in text or text == text.strip():
        return pieces
    before, after = text[: len(text) - len(text.lstrip())], text.lstrip()[len(text.strip()) :]
    first, last = space(pieces[0], pieces[0], before), space(pieces[-1], pieces[-1], after)
    return [first] * bool(before) + pieces + [last] * bool(after)


def _page_pieces(element: Any) -> list[Piece]:
    """An element's own text wins over that of its words or glyphs, which editors often leave out of date."""
    children = [_page_pieces(child) for child in element.iterchildren("{*}Word", "{*}Glyph")]
    parts = [piece for child in children for piece in child]
    with at(element):
        best, text = best_text(element), _own_text(element).strip()
        if parts and not text:
            return parts if local_name(element) == "Word" else spaced(children, script_gaps(children))
        confidence = None if best is None else share(best.get("conf"))
        return finest(Piece(Glyph(text, _page_box(element), confidence), element), parts)


def _page_box(element: Any) -> Box:
    outline = element.find("{*}Coords")
    if outline is None:
        return NO_BOX
    listed = [point.get(axis) for point in outline.iterchildren("{*}Point") for axis in "xy"]
    coordinates = outline.get("points", "").replace(",", " ").split() or listed
    return box_around(coordinates) if coordinates else NO_BOX


def read_ndlocr(root: Any) -> list[DraftPage]:
    pages = []
    for page in root.iter("{*}PAGE"):
        with at(page):
            lines = list(page.iter("{*}LINE"))
            if all(line.get("ORDER") for line in lines):
                lines.sort(key=lambda line: number(line.get("ORDER")))
            drafts = [DraftLine(None, [_ndlocr_piece(line)]) for line in lines]
            pages.append(DraftPage(drafts, page.get("IMAGENAME"), page_size(page.get("WIDTH"), page.get("HEIGHT"))))
    return pages


def _ndlocr_piece(line: Any) -> Piece:
    """CONF is the layout model's confidence that this is a line, and says nothing of its text."""
    with at(line):
        return Piece(Glyph(line.get("STRING", ""), box_of_size(*map(line.get, ("X", "Y", "WIDTH", "HEIGHT")))), line)
