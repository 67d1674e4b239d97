"""Parsing XML and hOCR without opening anything that the file points to."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html.entities import html5
from typing import Any

from lxml import etree

from homoglyph.formats.ocr.pieces import Fault

_NAMED_CHARACTER = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*>")  # the HTML parser would keep it as a comment


def parse_markup(text: str) -> Any:
    """The root element. Only a whole HTML page may be loosely formed, as much hOCR is that claims to be XML."""
    if entity := re.search("<!ENTITY", text):
        line = text.count("\n", 0, entity.start()) + 1
        raise Fault(f"line {line}: it declares an entity, and those are never resolved. Write the text out in place")
    is_html = re.search("<html", text[:2000], re.IGNORECASE)
    if is_html:  # XHTML names its characters in a DTD, which is not fetched
        text = _NAMED_CHARACTER.sub(lambda name: html5.get(name[1], name[0]) if name[1].islower() else name[0], text)
    data = text.encode()
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(data.lstrip() if text.lstrip().startswith("<?xml") else data, parser)
    except etree.XMLSyntaxError as error:
        if not is_html or "</html>" not in text[-200:].lower():
            reason = _reason(str(error.msg))
            raise Fault(f"line {error.lineno}, column {error.position[1]}: not well-formed XML: {reason}") from None
        root = _parse_loosely(_DECLARATION.sub(b"", data))
    if root is None:
        raise Fault("line 1: it holds no markup")
    for entity in root.iter(etree.Entity):
        raise Fault(f"line {entity.getparent().sourceline}: the entity {entity.text} is not defined")
    return root


def _parse_loosely(data: bytes) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    root = etree.fromstring(data, parser)
    for error in parser.error_log.filter_from_fatals():  # the parser stops there, and keeps quiet about the rest
        raise Fault(f"line {error.line}: {_reason(error.message)}")
    return root


def _reason(message: str) -> str:
    """libxml2's message, without its place or its advice to programmers."""
    return re.split(r",? (?:line \d+, column|use XML_PARSE|try XML_PARSE)", message)[0].strip()


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


@contextmanager
def at(element: Any) -> Iterator[None]:
    """Add the element's line to a fault that has no place yet."""
    try:
        yield
    except Fault as fault:
        raise fault if str(fault).startswith("line ") else Fault(f"line {element.sourceline}: {fault}") from None
