"""Writing pages afresh: as text, a table, hOCR, ALTO or PAGE."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
from lxml import etree
from lxml.builder import ElementMaker

from homoglyph.files import write_text
from homoglyph.formats.ocr.markup import local_name
from homoglyph.formats.ocr.reading_tables import COLUMNS
from homoglyph.formats.tables.files import write_table
from homoglyph.pages import Box, Glyph, Line, Page

SUFFIXES = {"text": ".txt", "table": ".csv", "hocr": ".hocr", "alto": ".xml", "page": ".xml"}
_NAMESPACES = {
    "hocr": "http://www.w3.org/1999/xhtml",
    "alto": "http://www.loc.gov/standards/alto/ns-v4#",
    "page": "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HTML_VOID = {"area", "base", "br", "col", "hr", "img", "input", "link", "meta"}


def write_pages(pages: Sequence[Page], path: Path, *, format: str, images: Mapping[str, str]) -> None:
    """ALTO and PAGE take one page. `images` gives the file name of each page's image."""
    if format == "text":
        write_text(path, as_text(pages))
    elif format == "table":
        write_table(as_table(pages), path)
    else:
        make = ElementMaker(namespace=_NAMESPACES[format], nsmap={None: _NAMESPACES[format]})
        root = {"hocr": _hocr, "alto": _alto, "page": _page_xml}[format](make, pages, images)
        etree.indent(root, " ")
        for character in root.iterfind(".//*[@class='ocrx_cinfo']"):  # inside a word, indentation would be text
            character.tail = character.getparent().text = None
        write_text(path, serialised(root, html=format == "hocr"))


def as_text(pages: Sequence[Page]) -> str:
    """A line of text for each line, and a form feed between pages."""
    return "\f".join(f"{page.text}\n" for page in pages)


def as_table(pages: Sequence[Page]) -> pa.Table:
    rows = [
        (page.name, line.name, *g.box, g.text, g.confidence)
        for page in pages
        for line in page.lines
        for g in line.glyphs
    ]
    types = (pa.string(), pa.string(), *[pa.int64()] * 4, pa.string(), pa.float64())
    return pa.table({name: pa.array([row[i] for row in rows], types[i]) for i, name in enumerate(COLUMNS)})


def serialised(root: Any, *, html: bool) -> str:
    if html:  # a browser takes <title/> or <span/> for a tag that is never closed
        for element in root.iter("*"):
            if element.text is None and local_name(element) not in _HTML_VOID:
                element.text = ""
    tree = root.getroottree()
    doctype = tree.docinfo.doctype or None
    tree.docinfo.clear()  # under XHTML's doctype, libxml2 adds attributes of its own
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(tree, encoding="unicode", doctype=doctype)}\n'


def line_element(format: str, namespace: str | None, line: Line, id: str) -> Any:
    """A line with a box for each of its glyphs, under ids that begin with `id`."""
    make = ElementMaker(namespace=namespace)
    words = [(f"{id}_{number}", glyph) for number, glyph in enumerate(line.glyphs, 1)]
    if format == "hocr":
        return make.span({"class": "ocr_line"}, *_hocr_words(make, line, id), id=id, title=_title(Glyph("", line.box)))
    if format == "alto":
        return make.TextLine(*_alto_words(make, words), alto_box(line.box), ID=id)
    parts = (make.Word(_coords(make, g.box), _equiv(make, g), id=name) for name, g in words if not g.text.isspace())
    return make.TextLine(_coords(make, line.box), *parts, _equiv(make, Glyph(line.text, line.box)), id=id)


def page_region(namespace: str | None, lines: Sequence[Any], box: Box, id: str) -> Any:
    make = ElementMaker(namespace=namespace)
    return make.TextRegion(_coords(make, box), *lines, id=id)


def alto_box(box: Box) -> dict[str, str]:
    return {"HPOS": str(box.x0), "VPOS": str(box.y0), "WIDTH": str(box.x1 - box.x0), "HEIGHT": str(box.y1 - box.y0)}


def _text(glyph: Glyph) -> str:
    return _NOT_IN_XML.sub("\ufffd", glyph.text)


def _title(glyph: Glyph, names: tuple[str, str] = ("bbox", "x_wconf")) -> str:
    confidence = "" if glyph.confidence is None else f"; {names[1]} {round(100 * glyph.confidence)}"
    return "{} {} {} {} {}".format(names[0], *(max(edge, 0) for edge in glyph.box)) + confidence


def _hocr_words(make: Any, line: Line, id: str) -> list[Any]:
    """A word is a run of glyphs between spaces. A run of spaces is a word too, as in kraken: hOCR has no SP."""
    parts = [
        Glyph(part, glyph.box, glyph.confidence)
        for glyph in line.glyphs
        for part in re.split(r"(\A\s+|\s+\Z)", _text(glyph))
        if part
    ]
    runs = [Line("", tuple(run)) for _, run in groupby(parts, lambda glyph: glyph.text.isspace())]
    words = []
    for k, run in enumerate(runs, 1):
        if len(run.glyphs) == 1 or run.text.isspace():
            whole = Glyph(run.text, run.box, run.glyphs[0].confidence)
            words.append(make.span(run.text, {"class": "ocrx_word"}, id=f"{id}_{k}", title=_title(whole)))
        else:
            title = partial(_title, names=("x_bboxes", "x_conf"))
            inner = (make.span(glyph.text, {"class": "ocrx_cinfo"}, title=title(glyph)) for glyph in run.glyphs)
            words.append(make.span({"class": "ocrx_word"}, *inner, id=f"{id}_{k}", title=_title(Glyph("", run.box))))
    return words


def _alto_words(make: Any, glyphs: Sequence[tuple[str, Glyph]]) -> list[Any]:
    """SP is one ordinary space between two strings. Any other space is the content of a string."""
    words: list[Any] = []
    for k, (id, glyph) in enumerate(glyphs, 1):
        if glyph.text == " " and words and local_name(words[-1]) != "SP" and k < len(glyphs):
            words.append(make.SP())
        else:
            confidence = {} if glyph.confidence is None else {"WC": f"{glyph.confidence:.4g}"}
            words.append(make.String(alto_box(glyph.box), confidence, ID=id, CONTENT=_text(glyph)))
    return words


def _coords(make: Any, box: Box) -> Any:
    x0, y0, x1, y1 = (max(edge, 0) for edge in box)
    return make.Coords(points=f"{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}")


def _equiv(make: Any, glyph: Glyph) -> Any:
    return make.TextEquiv(
        make.Unicode(_text(glyph)), {} if glyph.confidence is None else {"conf": f"{glyph.confidence:.4g}"}
    )


def _extent(page: Page) -> Box:
    boxes = [line.box for line in page.lines]
    return Box(
        0, 0, *(page.size or (max((box.x1 for box in boxes), default=0), max((box.y1 for box in boxes), default=0)))
    )


def _lines(format: str, page: Page, numbers: Any) -> list[Any]:
    return [line_element(format, _NAMESPACES[format], line, f"line_{next(numbers)}") for line in page.lines]


def _hocr(make: Any, pages: Sequence[Page], images: Mapping[str, str]) -> Any:
    numbers = count(1)
    head = make.head(
        make.title(),
        make.meta({"http-equiv": "Content-Type"}, content="text/html;charset=utf-8"),
        make.meta(name="ocr-system", content="homoglyph"),
        make.meta(name="ocr-capabilities", content="ocr_page ocr_line ocrx_word ocrx_cinfo ocrp_wconf"),
    )
    body = make.body()
    for number, page in enumerate(pages):
        title = f'image "{images[page.name]}"; {_title(Glyph("", _extent(page)))}; ppageno {number}'
        body.append(
            make.div({"class": "ocr_page"}, *_lines("hocr", page, numbers), id=f"page_{number + 1}", title=title)
        )
    return make.html(head, body)


def _alto(make: Any, pages: Sequence[Page], images: Mapping[str, str]) -> Any:
    (page,) = pages
    box = alto_box(_extent(page))
    space = make.PrintSpace(make.TextBlock(*_lines("alto", page, count(1)), box, ID="block_1"), box)
    return make.alto(
        make.Description(
            make.MeasurementUnit("pixel"),
            make.sourceImageInformation(make.fileName(images[page.name])),
            make.Processing(make.processingSoftware(make.softwareName("homoglyph")), ID="processing_1"),
        ),
        make.Layout(make.Page(space, ID="page_1", PHYSICAL_IMG_NR="1", WIDTH=box["WIDTH"], HEIGHT=box["HEIGHT"])),
    )


def _page_xml(make: Any, pages: Sequence[Page], images: Mapping[str, str]) -> Any:
    (page,) = pages
    extent, now = _extent(page), datetime.now(UTC).isoformat(timespec="seconds")
    region = page_region(_NAMESPACES["page"], _lines("page", page, count(1)), extent, "region_1")
    return make.PcGts(
        make.Metadata(make.Creator("homoglyph"), make.Created(now), make.LastChange(now)),
        make.Page(region, imageFilename=images[page.name], imageWidth=str(extent.x1), imageHeight=str(extent.y1)),
    )
