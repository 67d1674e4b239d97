"""hOCR."""

import re
from functools import partial
from typing import Any

from homoglyph.formats.ocr.markup import at, local_name
from homoglyph.formats.ocr.pieces import (
    NO_BOX,
    DraftLine,
    DraftPage,
    Piece,
    box_around,
    finest,
    page_size,
    script_gaps,
    share,
    spaced,
)
from homoglyph.formats.ocr.tesseract_words import tesseract_gaps
from homoglyph.pages import Box, Glyph

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}
_CHARACTERS = {"ocrx_cinfo"}


def read_hocr(root: Any, version: int) -> list[DraftPage]:
    systems = [meta.get("content", "") for meta in root.iter("{*}meta") if meta.get("name") == "ocr-system"]
    bare = "ocr_page" in root.get("class", "").split()  # as Tesseract's API returns a page
    by_tesseract = version > 1 and (bare or "tesseract" in "".join(systems).lower())
    read_line = partial(_line, by_tesseract=by_tesseract, with_spaces=version > 1 and not by_tesseract)
    pages = []
    for page in [root] if bare else _outermost(root, {"ocr_page"}):
        with at(page):
            _, _, width, height = _box(page)
            image = re.search(r"""image\s+(?:"([^"]*)"|'([^']*)'|([^;]+))""", page.get("title", ""))
            lines = [DraftLine(line.get("id"), read_line(line)) for line in _lines(page)]
            pages.append(DraftPage(lines, image and image[image.lastindex or 0], page_size(width, height)))
    return pages


def _outermost(parent: Any, classes: set[str]) -> list[Any]:
    found = []
    for child in parent.iterchildren("*"):
        found += [child] if classes.intersection(child.get("class", "").split()) else _outermost(child, classes)
    return found


def _lines(parent: Any) -> list[Any]:
    """Tesseract gives some lines a class such as ocr_header, which others use for a block of lines."""
    return [line for outer in _outermost(parent, _LINES | _WORDS) for line in _inner_lines(outer)]


def _inner_lines(element: Any) -> list[Any]:
    return _lines(element) if _outermost(element, _LINES) else [element]


def _values(element: Any, name: str) -> list[str]:
    """kraken has parted properties with commas."""
    found = re.search(rf"(?:^|[;,])\s*{name}\s+([^;,]*)", element.get("title", ""))
    return found[1].split() if found else []


def _box(element: Any) -> Box:
    values = _values(element, "bbox") or _values(element, "x_bboxes")
    return box_around(values) if values else NO_BOX


def _piece(element: Any, text: str) -> Piece:
    stated = _values(element, "x_wconf") or _values(element, "x_conf")
    return Piece(Glyph(text, _box(element), share(stated[0], 100) if stated else None), element)


def _own_text(element: Any) -> str:
    """Without the indentation between tags, or the alternatives that Tesseract lists inside a word."""
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and not is_alternative(child):
            parts.append(_own_text(child))
        parts.append(child.tail or "")
    return "".join(re.sub(r"^[ \t]*[\r\n][ \t\r\n]*|[\r\n][ \t\r\n]*$", "", part) for part in parts)


def is_alternative(element: Any) -> bool:
    """Whether the element holds readings that the engine considered and did not choose."""
    names = ("lstm_choices", "choice", "timestep", "symbol")
    return element.get("id", "").startswith(names) or local_name(element) == "del"


def _line(line: Any, *, by_tesseract: bool, with_spaces: bool) -> list[Piece]:
    """`with_spaces` takes a blank word for a space, as kraken and we write one. Tesseract's stands for a picture."""
    with at(line):
        elements = _outermost(line, _WORDS)
        if not elements:
            return _listed_characters(line, _word(line))
        words = [
            [Piece(Glyph(text, _box(each)))] if with_spaces and (text := _own_text(each)).isspace() else _word(each)
            for each in elements
        ]
        words = [word for word in words if any(piece.glyph.text for piece in word)]
        return _listed_characters(line, spaced(words, tesseract_gaps(words) if by_tesseract else script_gaps(words)))


def _word(word: Any) -> list[Piece]:
    with at(word):
        characters = [each for each in _outermost(word, _CHARACTERS) if not is_alternative(each)]
        parts = [_piece(each, _own_text(each).strip()) for each in characters]
        text = "".join(part.glyph.text for part in parts) if word.get("class") in _WORDS else ""
        return finest(_piece(word, text or _own_text(word).strip()), parts)


def _listed_characters(line: Any, pieces: list[Piece]) -> list[Piece]:
    """kraken lists its characters' boxes on the line. Each character keeps the element of its word."""
    corners, characters = _values(line, "x_bboxes"), [(char, piece) for piece in pieces for char in piece.glyph.text]
    if len(corners) != 4 * len(characters):
        characters = [(char, piece) for char, piece in characters if not char.isspace()]
    if not corners or len(corners) != 4 * len(characters):
        return pieces
    stated = _values(line, "x_confs") or [
        value for word in _outermost(line, _WORDS) for value in _values(word, "x_confs")
    ]
    confidences = map(share, stated) if len(stated) == len(characters) else (p.glyph.confidence for _, p in characters)
    parts = [
        Piece(Glyph(char, box_around(corners[4 * k : 4 * k + 4]), confidence), piece.element)
        for k, ((char, piece), confidence) in enumerate(zip(characters, confidences, strict=True))
        if not char.isspace()
    ]
    whole = _piece(line, "".join(piece.glyph.text for piece in pieces))
    return found if (found := finest(whole, parts)) != [whole] else pieces
