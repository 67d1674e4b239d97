"""Many strings as flat arrays, which kernels can read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.text.scripts import code_points


@dataclass(frozen=True, eq=False)
class Strings:
    """String `i` is `letters[starts[i]:starts[i + 1]]`. A letter is a place in `alphabet`, which holds code points."""

    letters: NDArray[np.int32]
    starts: NDArray[np.int64]
    alphabet: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def take(self, rows: NDArray[np.integer]) -> "Strings":
        """These strings, in the same alphabet."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        return Strings(self.letters[ranges(self.starts[rows], lengths)], starts_of(lengths), self.alphabet)

    def sums(self, per_letter: NDArray[np.number]) -> NDArray[np.float64]:
        """For each string, the total of `per_letter` (as long as `letters`) over its places."""
        return np.diff(np.concatenate([[0.0], np.cumsum(per_letter, dtype=np.float64)])[self.starts])


def starts_of(lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    """`range(first, first + length)` for each pair, end to end."""
    return np.repeat(firsts - starts_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


def as_texts(texts: Iterable[str], name: str) -> list[str]:
    """`texts` as a list, refusing one bare string and anything that is not a string."""
    if isinstance(texts, str):
        raise HomoglyphError(f"{name} must be a list of strings, not one string.")
    listed = texts if isinstance(texts, list) else list(texts)
    if not all(issubclass(kind, str) for kind in set(map(type, listed))):
        row = next(row for row, text in enumerate(listed) if not isinstance(text, str))
        raise HomoglyphError(f"{name}[{row}] is {listed[row]!r}, not a string.")
    return listed


def encode(texts: Sequence[str]) -> Strings:
    """Each pass over many scattered Python strings is slow, so lengths are read from marks in the joined text."""
    codes = code_points("\0".join(texts))
    marks = np.flatnonzero(codes == 0)
    if len(marks) == len(texts) - 1:
        starts = np.concatenate([[0], marks - np.arange(len(marks)), [len(codes) - len(marks)]])
        codes = codes[codes != 0]
    else:  # the texts hold the mark themselves
        codes, starts = code_points("".join(texts)), starts_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    numbers = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
    numbers[codes] = 1
    alphabet = np.flatnonzero(numbers).astype(np.int32)
    numbers[alphabet] = np.arange(len(alphabet))
    return Strings(numbers.take(codes), starts, alphabet)


def encode_checked(texts: list[str], name: str) -> Strings:
    """As `encode(as_texts(...))`, but the list is checked only if it fails to join."""
    try:
        return encode(texts)
    except TypeError:
        return encode(as_texts(texts, name))
