"""Build the linker's lexicon of character pairs from IPADIC's nouns and jieba's dictionary.

    python -m homoglyph_synth.train.shipped.lexicon

It needs Debian's mecab-ipadic and python3-jieba. Fit the calibrator again afterwards.
"""

import numpy as np

from homoglyph.linking.calibrated.alphabets import with_ends
from homoglyph.linking.calibrated.lexicon import FILE, Lexicon, bigrams
from homoglyph.matching.strings import encode
from homoglyph_synth.train.shipped.link_names import ipadic_words, jieba_words


def build() -> Lexicon:
    """The pairs that are a word, or occur in two. One that is met once inside a word may only join two of its parts."""
    nouns = (ipadic_words(f"Noun{part}") for part in ("", ".name", ".org", ".place", ".proper", ".verbal"))
    words = with_ends(encode(sorted(set(jieba_words()).union(*nouns))))
    pairs, pair = np.unique(bigrams(words), return_inverse=True)
    weights = np.bincount(pair, np.repeat(1 + (words.lengths == 3), words.lengths))
    return pairs[(weights > 1) & (pairs >> 21 > 0) & (pairs % (1 << 21) > 0)]


if __name__ == "__main__":
    np.savez_compressed(FILE, steps=np.diff(build(), prepend=0))
