"""ALTO, PAGE and NDLOCR's XML, in any version of their namespaces."""

from typing import Any

from homoglyph.formats.markup import at, local_name
from homoglyph.formats.pieces import (
    NO_BOX,
    DraftLine,
    DraftPage,
    Piece,
    box_around,
    box_of_size,
    finest,
    number,
    page_size,
    share,
    spaced,
)
from homoglyph.pages import Box, Glyph


def read_alto(root: Any) -> list[DraftPage]:
    image = root.findtext(".//{*}sourceImageInformation/{*}fileName")
    pages = []
    for page in root.iter("{*}Page"):
        with at(page):
            lines = [DraftLine(line.get("ID"), _alto_line(line)) for line in page.iter("{*}TextLine")]
            pages.append(DraftPage(lines, image, page_size(page.get("WIDTH"), page.get("HEIGHT"))))
    return pages


def _alto_line(line: Any) -> list[Piece]:
    words: list[list[Piece]] = []
    for word in line.iterchildren("{*}String", "{*}HYP"):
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
    return spaced(words)


def _alto_box(element: Any) -> Box | None:
    values = [element.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    return box_of_size(*values) if all(values) else None


def read_page_xml(root: Any) -> list[DraftPage]:
    pages = []
    for page in root.iter("{*}Page"):
        with at(page):
            lines = [line for region in _regions(page) for line in _region_lines(region)]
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


def _region_lines(region: Any) -> list[DraftLine]:
    lines = [DraftLine(line.get("id"), _page_pieces(line)) for line in region.iterchildren("{*}TextLine")]
    if any(piece.glyph.text for line in lines for piece in line.pieces) or region.find("{*}TextRegion") is not None:
        return lines
    whole = _page_pieces(region)  # a transcription may stop at the region
    return [DraftLine(region.get("id"), whole)] if any(piece.glyph.text for piece in whole) else lines


def _page_pieces(element: Any) -> list[Piece]:
    """An element's own text wins over that of its words or glyphs, which editors often leave out of date."""
    children = [_page_pieces(child) for child in element.iterchildren("{*}Word", "{*}Glyph")]
    parts = [piece for child in children for piece in child]
    with at(element):
        best = min(element.iterchildren("{*}TextEquiv"), key=_index, default=None)
        text = "" if best is None else (best.findtext("{*}Unicode") or "").strip()
        if parts and not text:
            return parts if local_name(element) == "Word" else spaced(children)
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
