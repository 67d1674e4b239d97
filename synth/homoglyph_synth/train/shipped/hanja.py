"""Build text/hanja.tsv, the Korean readings of Han characters, from Unihan.

    python -m homoglyph_synth.train.shipped.hanja UNIHAN_FOLDER

The folder holds Unihan_Readings.txt.bz2, as Debian's unicode-data installs it.
"""

import bz2
import re
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

from homoglyph.files import write_text
from homoglyph.text.hanja import TABLE
from homoglyph.text.variants import variants_of

_NIEUN, _RIEUL, _IEUNG = "\u1102\u1105\u110b"
_PALATAL_VOWELS = "\u1163\u1167\u1168\u116d\u1172\u1175"  # ㅑ ㅕ ㅖ ㅛ ㅠ ㅣ


def _word_initial(syllable: str) -> str:
    """The syllable under the initial sound law: 李 is 리 inside a word and 이 at its start."""
    first, vowel, *rest = list(unicodedata.normalize("NFD", syllable))
    if first in (_NIEUN, _RIEUL):
        first = _IEUNG if vowel in _PALATAL_VOWELS else _NIEUN
    return unicodedata.normalize("NFC", "".join([first, vowel, *rest]))


def build(folder: Path) -> str:
    unihan = bz2.decompress((folder / "Unihan_Readings.txt.bz2").read_bytes()).decode()
    listed = defaultdict[str, set[str]](set)
    for code, value in re.findall(r"^U\+(\w+)\tkHangul\t(.*)$", unihan, re.MULTILINE):
        syllables = re.findall("[가-힣]", value)
        listed[unicodedata.normalize("NFC", chr(int(code, 16)))].update(syllables, map(_word_initial, syllables))
    chars = defaultdict[str, set[str]](set)
    for char, readings in listed.items():
        for syllable in readings:
            chars[syllable].update(char, (form for form in variants_of(char) if form not in listed))
    version = re.findall("Unicode version: (.*)", unihan)[0]
    head = (
        f"# A syllable, and the characters read so. Derived from Unihan {version} (© Unicode, Inc., Unicode License)."
    )
    return "\n".join([head, *(f"{syllable}\t{''.join(sorted(chars[syllable]))}" for syllable in sorted(chars))]) + "\n"


if __name__ == "__main__":
    write_text(TABLE, build(Path(sys.argv[1])))
