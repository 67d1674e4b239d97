"""Edits to a reading, in terms that every format shares: its rows, which are its glyphs in the file's order."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from homoglyph.pages import Box, Glyph, Line


class TextEdit(NamedTuple):
    """Replace `old`, `offset` code points into a row, by `new`. With `old` empty, `box` is that of the new glyph."""

    offset: int
    old: str
    new: str
    box: Box


class Revision(NamedTuple):
    """Each row's edits in order, and whole new lines with the names of their pages."""

    edits: Mapping[int, Sequence[TextEdit]]
    new_lines: Sequence[tuple[str, Line]]

    def within(self, first: int, count: int, pages: Collection[str]) -> "Revision":
        """The part for one file of several, with rows counted from its own first."""
        edits = {row: self.edits[first + row] for row in range(count) if first + row in self.edits}
        return Revision(edits, [(page, line) for page, line in self.new_lines if page in pages])

    def replacements(self, row: int, text: str) -> list[str]:
        """What each code point of the row's `text` becomes. An insertion joins the code point before it."""
        parts, before, after = list(text) or [""], "", [""] * max(len(text), 1)
        for offset, old, new, _ in self.edits.get(row, ()):
            if old:
                parts[offset : offset + len(old)] = [new] + [""] * (len(old) - 1)
            elif offset:
                after[offset - 1] += new
            else:
                before += new
        parts[0] = before + parts[0]
        return [part + inserted for part, inserted in zip(parts, after, strict=True)]

    def revised(self, row: int, glyph: Glyph) -> Glyph:
        """The row as edited. Its box grows to hold any glyph inserted."""
        if row not in self.edits:
            return glyph
        boxes = [glyph.box, *(edit.box for edit in self.edits[row] if not edit.old)]
        box = Line("", tuple(Glyph("", box) for box in boxes)).box
        return Glyph("".join(self.replacements(row, glyph.text)), box, glyph.confidence)
