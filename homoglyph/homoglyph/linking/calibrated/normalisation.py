"""Cells as they are compared: without what only encoding, width, spacing or a clerk's shorthand changes."""

import re
import unicodedata

from homoglyph.linking.calibrated.legal_forms import ABBREVIATIONS
from homoglyph.text.variants import unify_radicals, without_selectors

_INVISIBLE = "\0\u00ad\u200b\u200c\u200d\u2060\ufeff"
# Printed or typed for a character that could not be read.
PLACEHOLDERS = "〓□■▢◻☐?*\ufffd"
_UNKNOWN_WORDS = (
    "na|n/a|n\\.a\\.?|#n/a|<na>|nan|nat|null|none|nil|unknown|"
    "不[詳详明]|未[詳详知定]|[無无]し?|なし|ナシ|該当なし|記載なし|空欄|待查|[闕缺]名?|佚名|미상|불명|불상|없음|해당없음|모름"
)
_UNKNOWN = re.compile(f"[(\\[]?(?:{_UNKNOWN_WORDS}|[-‐–—―ー−─_.・/×{PLACEHOLDERS}]+)[)\\]]?", re.IGNORECASE)
# NFKC writes ″ as two primes.
_DITTO = re.compile('[同仝][上前右]?|[上右][同仝]|[〃々"”′]+|ditto|do\\.|위와같음', re.IGNORECASE)
_LONGEST_WORD = 12


def plain(texts: list[str]) -> list[str]:
    """NFKC, so ｽｽﾞｷ is スズキ, with ㈱ spelled out and no radicals, variation selectors, spaces or invisible marks."""
    joined = "".join("\1".join(text.replace("\1", "") for text in texts).split())
    joined = unicodedata.normalize("NFKC", unify_radicals(without_selectors(joined)))
    for mark in _INVISIBLE + " ":  # NFKC writes some accents with a space
        joined = joined.replace(mark, "")
    for short, full in ABBREVIATIONS.items():
        joined = joined.replace(short, full)
    return joined.split("\1") if texts else []


def as_meant(column: list[str], *, in_order: bool) -> list[str]:
    """`plain` cells, blank where they only say "unknown".

    A ditto mark stands for the cell above if the cells are `in_order`, as a table's are, and otherwise for nothing.
    """
    cells = plain(column)
    for row, cell in enumerate(cells):
        if len(cell) <= _LONGEST_WORD:
            if _UNKNOWN.fullmatch(cell):
                cells[row] = ""
            elif _DITTO.fullmatch(cell):
                cells[row] = cells[row - 1] if row and in_order else ""
    return cells
