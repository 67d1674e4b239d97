"""The methods that people use now. Each gives the distances between any rows of two lists of names."""

import lzma
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import worker_count
from homoglyph.matching.strings import starts_of
from homoglyph.text import blocks

Rows = NDArray[np.intp]
# Given right rows, a function from left rows to the matrix of distances.
Measure = Callable[[Rows], Callable[[Rows], NDArray[Any]]]


def _edit_measure(
    metric: str, left: list[str], right: list[str], workers: int | None, *, spell: Callable[[str], str] = str
) -> Measure:
    from rapidfuzz import distance, process

    queries, keys = (np.array(list(map(spell, names)), object) for names in (left, right))
    scorer = getattr(distance, metric).distance

    def against(there: Rows) -> Callable[[Rows], NDArray[Any]]:
        among = keys[there].tolist()
        return lambda here: process.cdist(queries[here].tolist(), among, scorer=scorer, workers=worker_count(workers))

    return against


def _counts(grams: Iterable[Iterable[str]]) -> Any:
    """A sparse matrix of names x grams."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(gram, len(numbers)) for gram in name] for name in grams]
    columns = np.array([number for row in rows for number in row], np.int64)
    starts = starts_of(np.array([len(row) for row in rows], np.int64))
    counts = csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(numbers) + 1))
    counts.sum_duplicates()
    return counts


def _grams(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _product_measure(features: Any, split: int, similarity: Callable[[Any, Any, Any], Any]) -> Measure:
    """`similarity` is of two names' product and their numbers of grams. Right names start at row `split`."""
    sizes = np.diff(features.indptr)

    def against(there: Rows) -> Callable[[Rows], NDArray[Any]]:
        keys = features[split + there].T.tocsr()
        return lambda here: (
            (1 - similarity((features[here] @ keys).toarray(), sizes[here, None], sizes[split + there]))
            .clip(0)
            .round(9)
        )

    return against


def _simstring(similarity: Callable[[Any, Any, Any], Any], left: list[str], right: list[str], _: int | None) -> Measure:
    """Okazaki and Tsujii (2010): sets of character 2-grams, with a mark at each end."""
    return _product_measure(_counts(set(_grams(f"\0{name}\0", 2)) for name in left + right), len(left), similarity)


def _tf_idf(spell: Callable[[str], str], left: list[str], right: list[str], _: int | None) -> Measure:
    """FuzzyChinese: the cosine of TF-IDF vectors of 3-grams, with document frequencies from both tables."""
    features = _counts(_grams(spell(name), 3) for name in left + right)
    features.data *= 1 + np.log((1 + features.shape[0]) / (1 + np.bincount(features.indices)[features.indices]))
    features.data /= np.repeat(np.sqrt((features * features).sum(axis=1)), np.diff(features.indptr))
    return _product_measure(features, len(left), lambda product, *_: product)


@cache
def _stroke_table() -> dict[str, str]:
    """FuzzyChinese's own table: a character, a space and its strokes in writing order."""
    rows = lzma.decompress(files("homoglyph.text").joinpath("strokes.txt.xz").read_bytes()).decode().splitlines()
    return {char: "".join(strokes) for char, *strokes in (row.split(" ") for row in rows)}


def _strokes(name: str) -> str:
    return "*".join(_stroke_table().get(char, char if blocks.UNIFIED_HAN.holds(char) else "") for char in name)


BASELINES: dict[str, Callable[[list[str], list[str], int | None], Measure]] = {
    "levenshtein": partial(_edit_measure, "Levenshtein"),
    "jamo": partial(_edit_measure, "Levenshtein", spell=partial(unicodedata.normalize, "NFD")),
    "jaro-winkler": partial(_edit_measure, "JaroWinkler"),
    "simstring-cosine": partial(_simstring, lambda shared, a, b: shared / np.sqrt(a * b)),
    "simstring-dice": partial(_simstring, lambda shared, a, b: 2 * shared / (a + b)),
    "simstring-jaccard": partial(_simstring, lambda shared, a, b: shared / (a + b - shared)),
    "fuzzychinese-char": partial(_tf_idf, str),
    "fuzzychinese-stroke": partial(_tf_idf, _strokes),
}
