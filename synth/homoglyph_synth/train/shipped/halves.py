"""Rebuild linking/calibrated/halves.tsv: the characters that each half of a glyph is read as, when it is read alone.

    python -m homoglyph_synth.train.shipped.halves

A glyph is cut where it has least ink, upright for rows and level for columns, and the encoder names each half.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps

from homoglyph.glyphs.fonts import draw_glyph, packaged_faces
from homoglyph.glyphs.neighbours import answer_codes
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.space import load_space
from homoglyph.linking.calibrated.alphabets import HALVES_FILE
from homoglyph.recognition.prototypes import rank_characters

SIZE = 64
MOST_INK_IN_CUT = 0.16  # of the glyph's height: a cut may cross a stroke or two
LEAST_COSINE = 0.6


def halves(glyph: Image.Image | None) -> Iterator[Image.Image]:
    """Both halves for each direction in which the glyph comes apart, each stretched square as a whole glyph is."""
    for turn in (np.asarray, np.transpose) if glyph else ():
        grey = turn(np.asarray(glyph))
        width = grey.shape[1]
        places = np.arange(width // 4, width * 3 // 4)
        ink = 1 - grey[:, places].mean(axis=0) / 255
        cut = (ink + 0.15 * np.abs(places / width - 0.45)).argmin()
        if ink[cut] <= MOST_INK_IN_CUT:
            for part in np.hsplit(grey, [places[cut]]):
                yield ImageOps.expand(Image.fromarray(turn(part)).resize((SIZE * 4 // 5, SIZE * 4 // 5)), 3, 255)


if __name__ == "__main__":
    space, face = load_space(), packaged_faces()[0]
    usual = answer_codes(space, rarest=1)
    cut = [
        (code, half)
        for code in usual[(usual >= 0x4E00) & (usual < 0xA000)]
        for half in halves(draw_glyph(face, chr(code), SIZE))
    ]
    vectors = space.encoder.embed(prepare_images([half for _, half in cut], space.encoder.size))
    found: dict[str, dict[str, None]] = {}
    for (code, _), names, cosines in zip(cut, *rank_characters(vectors, usual, space, 2), strict=True):
        near = (cosines >= max(LEAST_COSINE, cosines.max() - 0.08)) & (names != code)
        found.setdefault(chr(code), {}).update(dict.fromkeys(map(chr, names[near])))
    HALVES_FILE.write_text("".join(f"{char}\t{''.join(parts)}\n" for char, parts in found.items() if parts), "utf-8")
