import random
from collections import defaultdict

import pytest
from rapidfuzz.distance import Levenshtein

from homoglyph.engines import load_engine
from homoglyph.glyphs.fonts import packaged_faces
from homoglyph.text.scripts import level
from homoglyph_synth.rendering import render_line


@pytest.fixture(scope="session")
def names():
    """600 invented names with the skew of real ones: a few common endings, and many rare characters."""
    rng, chars = random.Random(0), level("ja", 1)[::6]
    weights = [1 / (rank + 20) for rank in range(len(chars))]
    made = ("".join(rng.choices(chars, weights, k=3)) + rng.choice(["商店", "工業", "製作所"]) for _ in range(700))
    return list(dict.fromkeys(made))[:600]


@pytest.fixture(scope="session")
def misread(names):
    """Swaps characters for what RapidOCR took them for on bad microfilm. The glyph vectors have no part in it."""
    chars, rng, confusions = sorted(set("".join(names))), random.Random(0), defaultdict(list)
    text = "".join(char for _ in range(3) for char in rng.sample(chars, len(chars)))
    lines, face = [text[start : start + 7] for start in range(0, len(text), 7)], packaged_faces()[0]
    images = [render_line(line, face, level="bad-microfilm", seed=seed) for seed, line in enumerate(lines)]
    for line, reading in zip(lines, load_engine("rapidocr", lang="ja").read_lines(images), strict=True):
        for edit in Levenshtein.editops(line, reading.text):
            if edit.tag == "replace" and len(line) == len(reading.text):
                confusions[line[edit.src_pos]].append(reading.text[edit.dest_pos])
    share = sum(char in confusions for char in "".join(names)) / len("".join(names))
    assert share > 0.3

    def read(texts, seed=0, rate=0.25):
        rng = random.Random(seed)

        def glyph(char):
            return rng.choice(confusions[char]) if char in confusions and rng.random() < rate / share else char

        return ["".join(map(glyph, text)) for text in texts]

    return read
