"""Findings, the changes that follow from them, and a reading with those changes made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from homoglyph.books.reading.files import whole_pages
from homoglyph.formats.ocr.rewriting import Revision, TextEdit
from homoglyph.pages import Box, Glyph, Line, Page


class Finding(NamedTuple):
    """A doubtful glyph. `row` and `offset` are as in the glyph table, and `place` is its position in reading order."""

    page: str
    line: str
    row: int
    offset: int
    place: int
    box: Box
    text: str
    suggestion: str
    corrected: str
    kind: str
    suspicion: float

    @property
    def id(self) -> str:
        """The same in every run on one reading, for as long as an unread glyph is found in the same place."""
        return f"{self.row}.{self.offset}" if self.text else f"{self.page}@{self.box.x0},{self.box.y0}"


class Correction(NamedTuple):
    """`by` is "automatic" or "reviewer"."""

    finding: Finding
    new: str
    by: str


class PageInfo(NamedTuple):
    """What a reading may not say of its page: the image's file and size, and the lines' names in reading order."""

    name: str
    image: str
    size: tuple[int, int]
    lines: list[str]


def safe_corrections(findings: Iterable[Finding]) -> list[Correction]:
    return [Correction(each, each.corrected, "automatic") for each in findings if each.corrected != each.text]


def revision_of(changes: Iterable[Correction]) -> Revision:
    edits: dict[int, list[TextEdit]] = defaultdict(list)
    new_lines: dict[tuple[str, str], list[Glyph]] = defaultdict(list)
    for finding, new, _ in sorted(changes, key=lambda change: change.finding.place):
        if finding.row < 0:
            new_lines[finding.page, finding.line].append(Glyph(new, finding.box))
        else:
            edits[finding.row].append(TextEdit(finding.offset, finding.text, new, finding.box))
    return Revision(dict(edits), [(page, Line(line, tuple(glyphs))) for (page, line), glyphs in new_lines.items()])


def corrected_pages(listed: Sequence[Page], changes: Iterable[Correction], layout: Sequence[PageInfo]) -> list[Page]:
    """Pages and lines in reading order. A row whose every character is deleted is left out."""
    revision = revision_of(changes)
    pages, rows = whole_pages(listed)
    added = {(page, line.name): line for page, line in revision.new_lines}
    corrected = []
    for name, _, size, order in layout:
        numbers, lines = iter(rows[name]), {}
        for line in pages[name].lines:
            revised = ((glyph, revision.revised(next(numbers), glyph)) for glyph in line.glyphs)
            lines[line.name] = Line(line.name, tuple(new for old, new in revised if new.text or not old.text))
        found = (lines.get(line) or added.get((name, line)) for line in order)
        corrected.append(Page(name, tuple(line for line in found if line and line.glyphs), size if min(size) else None))
    return corrected
