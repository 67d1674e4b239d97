"""Texts as arrays of symbols, one for each NFC grapheme cluster."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from homoglyph.matching.align import Codes, Positions, pack
from homoglyph.text.scripts import from_code_points
from homoglyph.text.variants import fold, fold_width, unify_radicals

_FIRST_CLUSTER = 0x110000
# Every cluster of several code points holds one of these, so text without them needs no segmenting.
_JOINS = regex.compile(
    r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=RI}\p{GCB=L}\p{GCB=V}\p{GCB=T}]"
)


@dataclass(frozen=True)
class Texts:
    """Text k is `symbols[start:end]` for row k of `spans`.

    `line` numbers the line of each symbol through all the texts, and `first_line[k]` that on which text k starts;
    its last entry is the number of lines. An empty text has one line.
    """

    symbols: Codes
    spans: Positions
    line: Positions
    first_line: Positions

    def keeping(self, kept: NDArray[np.bool_]) -> "Texts":
        """Only the symbols marked in `kept`."""
        before = np.concatenate([[0], np.cumsum(kept)])
        return Texts(self.symbols[kept], before[self.spans], self.line[kept], self.first_line)


@dataclass(frozen=True)
class Alphabet:
    """The symbols in use, commonest first. Each array has an entry for each."""

    clusters: list[str]

    @cached_property
    def plain(self) -> list[str]:
        """At the usual width, without variation selectors, and with ideographs for radicals."""
        return [unify_radicals(fold_width(cluster)) for cluster in self.clusters]

    @cached_property
    def is_space(self) -> NDArray[np.bool_]:
        return np.array([cluster.isspace() or cluster in "\u200b\ufeff" for cluster in self.clusters], bool)

    @cached_property
    def line_break(self) -> int:
        return self.clusters.index("\n") if "\n" in self.clusters else -1

    @cached_property
    def base_codes(self) -> Codes:
        """The code point whose glyph stands for the symbol."""
        return np.array([ord((plain or " ")[0]) for plain in self.plain], np.int32)

    @cached_property
    def same_width(self) -> Codes:
        """The first symbol that differs from each in width, selector or radical code point only."""
        return _first_equal(self.plain)

    @cached_property
    def same_form(self) -> Codes:
        """The first symbol that folds as each does."""
        return _first_equal(list(map(fold, self.plain)))


def _first_equal(keys: list[str]) -> Codes:
    first: dict[str, int] = {}
    return np.array([first.setdefault(key, symbol) for symbol, key in enumerate(keys)], np.int32)


def encode(sides: Sequence[Sequence[str]], *, line_breaks: bool) -> tuple[Alphabet, list[Texts]]:
    """Several lists of texts over one alphabet, each text without white space at its ends."""
    clusters: dict[str, int] = {}
    packed = [_code_clusters(texts, clusters) for texts in sides]
    counts = np.bincount(np.concatenate([codes for codes, _ in packed]))
    used = np.flatnonzero(counts)
    # RapidFuzz is much quicker on the first 256 symbols.
    used = used[np.argsort(-counts[used], kind="stable")]
    symbol_of = np.zeros(len(counts), np.int32)
    symbol_of[used] = np.arange(len(used))
    long = list(clusters)
    alphabet = Alphabet([chr(code) if code < _FIRST_CLUSTER else long[code - _FIRST_CLUSTER] for code in used.tolist()])
    return alphabet, [_with_lines(symbol_of[codes], spans, codes == 10, line_breaks) for codes, spans in packed]


def _code_clusters(texts: Sequence[str], clusters: dict[str, int]) -> tuple[Codes, Positions]:
    """Code points, with a cluster of several given its number in `clusters`, counted from the end of Unicode."""
    texts = [unicodedata.normalize("NFC", text.strip()).replace("\r\n", "\n") for text in texts]
    codes, spans = pack(texts)
    joiners = _JOINS.findall(from_code_points(np.flatnonzero(np.bincount(codes))))
    if not joiners:
        return codes, spans
    codes, kept = codes.copy(), np.ones(len(codes), bool)
    places = np.flatnonzero(np.isin(codes, list(map(ord, joiners))))
    for item in np.unique(np.searchsorted(spans[:, 1], places, "right")).tolist():
        offset = int(spans[item, 0])
        for cluster in regex.finditer(r"\X", texts[item]):
            start, end = cluster.span()
            if end - start > 1:
                codes[offset + start] = _FIRST_CLUSTER + clusters.setdefault(cluster[0], len(clusters))
                kept[offset + start + 1 : offset + end] = False
    return codes[kept], np.concatenate([[0], np.cumsum(kept)])[spans]


def _with_lines(symbols: Codes, spans: Positions, breaks: NDArray[np.bool_], keep_breaks: bool) -> Texts:
    breaks_before = np.concatenate([[0], np.cumsum(breaks)])
    items = np.arange(len(spans) + 1)
    first_line = items + breaks_before[np.append(spans[:, 0], len(symbols))]
    texts = Texts(symbols, spans, np.repeat(items[:-1], spans[:, 1] - spans[:, 0]) + breaks_before[:-1], first_line)
    return texts if keep_breaks else texts.keeping(~breaks)
