"""Editing the text of hOCR, ALTO or PAGE in place, at every level that holds it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from homoglyph.files import write_text
from homoglyph.formats.ocr.hocr import is_alternative
from homoglyph.formats.ocr.layout_xml import best_text
from homoglyph.formats.ocr.markup import local_name
from homoglyph.formats.ocr.pieces import ReadingFile
from homoglyph.formats.ocr.rewriting import Revision
from homoglyph.formats.ocr.writers import alto_box, line_element, page_region, serialised
from homoglyph.pages import Line

_PARTS = {"alto": ("String", "HYP", "Glyph"), "page": ("TextLine", "Word", "Glyph")}


class _Slot(NamedTuple):
    """A place for text in the tree: an element's "text", its "tail", or one of its attributes."""

    element: Any
    name: str

    def get(self) -> str:
        return (getattr(self.element, self.name) if self.name.islower() else self.element.get(self.name)) or ""

    def set(self, text: str) -> None:
        if self.name.islower():
            setattr(self.element, self.name, text)
        else:
            self.element.set(self.name, text)


def rewrite_markup(file: ReadingFile, revision: Revision, path: Path) -> None:
    """Write `file` to `path` with `revision` made in its tree. An unchanged file is copied."""
    if not revision.edits and not revision.new_lines:
        path.write_bytes(file.path.read_bytes())
        return
    glyphs = [glyph for page in file.pages for line in page.lines for glyph in line.glyphs]
    rows_of = defaultdict(list)
    for row, element in enumerate(file.elements):
        if element is not None:
            rows_of[element].append(row)

    def replacements(element: Any) -> list[tuple[str, str]]:
        """Each character under `element`, spaces aside, and what it becomes; ("", new) for a row that was empty."""
        # Rows are in reading order, which a PAGE region's lines need not be.
        rows = sorted(row for each in element.iter() for row in rows_of.get(each, ()))
        pairs = (
            zip(glyphs[row].text or [""], revision.replacements(row, glyphs[row].text), strict=True) for row in rows
        )
        return [(old, new) for row in pairs for old, new in row if not old.isspace()]

    edited = [file.elements[row] for row in revision.edits]
    # A PAGE region may repeat its lines' text, a line its words', and so on; all are worked out before any changes.
    above = {parent: None for element in edited for parent in element.iterancestors() if file.format != "hocr"}
    plans = [(parent, replacements(parent)) for parent in above if _own_slots(parent, file.format)]
    for element, pairs in plans:
        _replace(_own_slots(element, file.format), pairs)
    for element in dict.fromkeys(edited):
        _replace_within(element, replacements(element), file.format)
    _add_lines(file, revision.new_lines)
    if file.format == "alto":
        _one_character_a_glyph(file.root)
    write_text(path, _as_it_came(file))


def _own_slots(element: Any, format: str) -> list[_Slot]:
    if format == "alto":
        return [_Slot(element, "CONTENT")] if "CONTENT" in element.attrib else []
    if format == "page":
        best = best_text(element)
        return [] if best is None else [_Slot(each, "text") for each in best.iterchildren("{*}Unicode")]
    slots = [_Slot(element, "text")]
    for child in element:
        slots += _own_slots(child, format) if isinstance(child.tag, str) and not is_alternative(child) else []
        slots.append(_Slot(child, "tail"))
    return slots


def _replace_within(element: Any, pairs: Sequence[tuple[str, str]], format: str) -> None:
    """In the element, and in the words or glyphs inside it that the reader passed over for their poor boxes."""
    if format == "page" and not _own_slots(element, format):
        namespace = etree.QName(element).namespace
        holder = next(element.iterchildren("{*}TextEquiv"), None)
        holder = etree.SubElement(element, etree.QName(namespace, "TextEquiv")) if holder is None else holder
        etree.SubElement(holder, etree.QName(namespace, "Unicode"))
    _replace(_own_slots(element, format), pairs)
    for name in _PARTS.get(format, ()):
        _replace([slot for part in element.iterdescendants(f"{{*}}{name}") for slot in _own_slots(part, format)], pairs)


def _replace(slots: Sequence[_Slot], pairs: Sequence[tuple[str, str]]) -> None:
    """Leaves slots alone that do not spell the old text: they were out of date already."""
    if not slots or "".join("".join(slot.get() for slot in slots).split()) != "".join(old for old, _ in pairs):
        return
    news, waiting = [], ""
    for old, new in pairs:
        waiting += new
        if old:
            news.append(waiting)
            waiting = ""
    if not news:
        slots[0].set(waiting)
        return
    news[-1] += waiting
    remaining = iter(news)
    for slot in slots:
        if slot.get().strip():
            slot.set("".join(char if char.isspace() else next(remaining) for char in slot.get()))


def _one_character_a_glyph(root: Any) -> None:
    """ALTO allows no more and no less. A character added beside another shares its box."""
    for glyph in list(root.iter("{*}Glyph")):
        content = glyph.get("CONTENT")
        if content is None or len(content) == 1:
            continue
        for number, char in enumerate(content):
            copy = deepcopy(glyph)
            copy.set("CONTENT", char)
            if number and "ID" in copy.attrib:
                copy.set("ID", f"{copy.get('ID')}_{number}")
            glyph.addprevious(copy)
        glyph.getparent().remove(glyph)


def _add_lines(file: ReadingFile, lines: Sequence[tuple[str, Line]]) -> None:
    """Lines that the reading lacked go at the end of their page."""
    taken = {name for element in file.root.iter("*") for name in (element.get("id"), element.get("ID"))}
    ids = (name for number in count(1) if (name := f"added_{number}") not in taken)
    pages = dict(zip((page.name for page in file.pages), _page_elements(file), strict=False))
    for name, line in lines:
        page, id = pages[name], next(ids)
        namespace = etree.QName(page).namespace
        element = line_element(file.format, namespace, line, id)
        if file.format == "page":
            page.append(page_region(namespace, [element], line.box, f"{id}_region"))
        elif file.format == "alto":
            space = next(page.iter("{*}PrintSpace"), page)
            etree.SubElement(space, etree.QName(namespace, "TextBlock"), alto_box(line.box), ID=f"{id}_block").append(
                element
            )
        else:
            page.append(element)


def _page_elements(file: ReadingFile) -> Iterator[Any]:
    for element in file.root.iter("*"):
        if "ocr_page" in element.get("class", "").split() if file.format == "hocr" else local_name(element) == "Page":
            yield element


def _as_it_came(file: ReadingFile) -> str:
    if file.format == "hocr":
        for meta in file.root.iter("{*}meta"):  # the file is written as UTF-8, whatever it was
            if "charset" in meta.attrib:
                meta.set("charset", "utf-8")
            elif "charset=" in (content := meta.get("content", "").lower()) and "utf-8" not in content:
                meta.set("content", "text/html;charset=utf-8")
    if isinstance(file.root.getroottree().parser, etree.HTMLParser):
        return etree.tostring(file.root.getroottree(), encoding="unicode", method="html") + "\n"
    return serialised(file.root, html=file.format == "hocr")
