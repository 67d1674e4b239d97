"""A table's distinct names. Spellings that differ only in encoding, width or spacing are one name."""

import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.records import NONE, Records
from homoglyph.matching.strings import Strings, encode, starts_of
from homoglyph.text.variants import without_selectors

_INVISIBLE = "\0\u00ad\u200b\u200c\u200d\u2060\ufeff"

_LEGAL_FORMS = {"(株)": "株式会社", "(有)": "有限会社", "(資)": "合資会社", "(名)": "合名会社", "(주)": "주식회사"}


def plain(texts: list[str]) -> list[str]:
    """NFKC, so ｽｽﾞｷ is スズキ, with ㈱ spelled out and no variation selectors, spaces or invisible marks."""
    joined = "".join("\1".join(text.replace("\1", "") for text in texts).split())
    joined = unicodedata.normalize("NFKC", without_selectors(joined))
    for mark in _INVISIBLE + " ":  # NFKC writes some accents with a space
        joined = joined.replace(mark, "")
    for short, full in _LEGAL_FORMS.items():
        joined = joined.replace(short, full)
    return joined.split("\1") if texts else []


@dataclass(frozen=True, eq=False)
class Distinct:
    """Name `i` has the cells `i * width` to `(i + 1) * width`. `names[row]` is each row's name, NONE for a blank one.

    The rows of name `i`, in order, are `rows[starts[i]:starts[i + 1]]`. `namesakes[i]` is the first name with the
    same text, in any block.
    """

    cells: Strings
    width: int
    blocks: NDArray[np.int64]
    names: NDArray[np.int64]
    rows: NDArray[np.intp]
    starts: NDArray[np.int64]
    namesakes: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.blocks)

    @property
    def copies(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def whole(self) -> Strings:
        """Each name's cells as one string."""
        return Strings(self.cells.letters, self.cells.starts[:: self.width].copy(), self.cells.alphabet)


def distinct(table: Records) -> Distinct:
    records = table.cleaned(plain)
    numbers: dict[object, int] = {}
    texts, blocks = records.joined(), records.blocks.tolist()
    labels = zip(texts, blocks, strict=True) if records.blocks.max(initial=0) else texts
    names = np.array(
        [
            NONE if block == NONE else numbers.setdefault(label, len(numbers))
            for label, block in zip(labels, blocks, strict=True)
        ],
        np.int64,
    )
    rows = np.argsort(names, kind="stable")[np.count_nonzero(names == NONE) :]
    starts = starts_of(np.bincount(names[rows], minlength=len(numbers)))
    firsts = records.take(rows[starts[:-1]])
    cells = encode([cell for row in zip(*firsts.columns, strict=True) for cell in row])
    namesakes = np.arange(len(firsts))
    if labels is not texts:
        first_with: dict[str, int] = {}
        namesakes[:] = [first_with.setdefault(text, name) for name, text in enumerate(firsts.joined())]
    return Distinct(cells, len(records.columns), firsts.blocks, names, rows, starts, namesakes)
