"""The text of a file that has no boxes: plain text, Markdown or HTML."""

import re
from pathlib import Path

from homoglyph.formats.text import read_text

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mmd")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_BLOCKS = ("br", "p", "div", "li", "dt", "dd", "tr", "caption", "pre", "blockquote", *(f"h{k}" for k in range(1, 7)))


def read_document(path: Path, *, encoding: str | None = None) -> str:
    """Markup is left out. A table gives a line a row, with a space between cells."""
    text, suffix = read_text(path, encoding=encoding), path.suffix.lower()
    if suffix in MARKDOWN_SUFFIXES:
        return _shown(_as_html(text))
    return _shown(text) if suffix in HTML_SUFFIXES else text


def _as_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type == "list_item_open" and token.info:  # an item's number is printed on the page
            token.attrSet("data-number", f"{token.info}{token.markup} ")
    return parser.renderer.render(tokens, parser.options, {})


def _shown(html: str) -> str:
    from lxml import etree

    # A table's cells often stand on lines of their own in the source, and on one line on the page.
    html = re.sub(r"\s*(</?t[dh]\b[^>]*>)\s*", r"\1", html, flags=re.IGNORECASE)
    root = etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", no_network=True))
    if root is None:
        return ""
    etree.strip_elements(root, "head", "script", "style", "rp", etree.Comment, with_tail=False)
    for item in root.iterfind(".//li[@data-number]"):
        first = item[0] if len(item) and item[0].tag == "p" else item
        first.text = item.get("data-number") + (first.text or "")
    for cell in root.iter("td", "th"):
        cell.tail = " " if "".join(cell.itertext()) else ""
    for block in root.iter(*_BLOCKS):
        block.text, block.tail = f"\n{block.text or ''}", f"\n{block.tail or ''}"
    return "".join(root.itertext())
