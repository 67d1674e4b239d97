"""How Han characters are read in Korean."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from homoglyph.text.scripts import code_points

TABLE = Path(__file__).with_name("hanja.tsv")


@cache
def hanja_readings() -> NDArray[np.int32]:
    """2 x N code points: a Han character, and a Hangul syllable that it is read as. 金 has both 금 and 김."""
    rows = [row.split("\t") for row in TABLE.read_text("utf-8").splitlines()[1:]]
    chars, syllables = "".join(chars for _, chars in rows), "".join(syllable * len(chars) for syllable, chars in rows)
    return np.stack([code_points(chars), code_points(syllables)])
