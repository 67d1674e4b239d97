import random

import pytest

import homoglyph
from homoglyph.text.scripts import level


@pytest.fixture(scope="session")
def names():
    """600 invented names with the skew of real ones: a few common endings, and many rare characters."""
    rng, chars = random.Random(0), level("ja", 1)[::4]
    weights = [1 / (rank + 20) for rank in range(len(chars))]
    made = ("".join(rng.choices(chars, weights, k=3)) + rng.choice(["商店", "工業", "製作所"]) for _ in range(700))
    return list(dict.fromkeys(made))[:600]


@pytest.fixture(scope="session")
def misread(names):
    """An engine that swaps characters for look-alikes, and now and then for anything."""
    alike = {char: list(dict(homoglyph.similar(char, top=4, lang="ja"))) for char in sorted(set("".join(names)))}
    anything = list(alike)

    def read(texts, seed=0, rate=0.25):
        rng = random.Random(seed)

        def glyph(char):
            return char if rng.random() > rate else rng.choice(alike[char] if rng.random() < 0.85 else anything)

        return ["".join(map(glyph, text)) for text in texts]

    return read
