import numpy as np
import pytest
from PIL import Image, ImageOps

from homoglyph.glyphs.fonts import draw_glyph
from homoglyph.glyphs.prepare import LEAST_CONTRAST, prepare_boxes, prepare_images


def naive_prepare(grey, box, size):
    x0, y0, x1, y1 = box
    around = np.sort(grey[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2].astype(float), axis=None)
    dark = around < (around[0] + around[-1]) / 2
    ink, paper = around[max(int(np.ceil(dark.sum() / 10)) - 1, 0)], around[~dark].mean()
    rows, columns = np.nonzero(grey[y0:y1, x0:x1] < paper - 0.35 * (paper - ink))
    if paper - ink < LEAST_CONTRAST or not len(rows):
        return np.zeros((size, size))
    crop = grey[y0:y1, x0:x1][rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    step = max(crop.shape) / (size * 23 / 24)

    def tent(length):
        centres = (np.arange(size) + 0.5 - size / 2) * step + length / 2 - 0.5
        weights = (1 - abs(np.arange(-200, length + 200) - centres[:, None]) / max(step, 1)).clip(0)
        return (weights / weights.sum(axis=1, keepdims=True))[:, 200:-200]

    return tent(crop.shape[0]) @ ((paper - crop) * 255 / (paper - ink)).clip(0, 255) @ tent(crop.shape[1]).T


@pytest.mark.parametrize("seed", range(5))
def test_kernel_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    grey = (rng.integers(190, 230, (90, 70)) - 170 * (rng.random((90, 70)) < 0.02 * 2**seed)).astype(np.uint8)
    corners = rng.integers(0, 30, (20, 2))
    boxes = np.hstack([corners, corners + rng.integers(1, 40, (20, 2))])
    for box, prepared in zip(boxes, prepare_boxes(grey, boxes, 16), strict=True):
        assert np.abs(prepared - naive_prepare(grey, box, 16)).max() <= 0.51


def test_margins_tint_depth_and_transparency_change_little(face):
    glyph = draw_glyph(face, "森", 60)
    clear = Image.new("RGBA", glyph.size)
    clear.putalpha(ImageOps.invert(glyph))
    deep = Image.fromarray(np.asarray(glyph).astype(np.uint16) * 257)
    saved = [ImageOps.expand(glyph, (40, 3, 9, 25), 255), ImageOps.colorize(glyph, "#403020", "#e0d0a0"), clear, deep]
    plain, *others = prepare_images([glyph, *saved], 48).astype(int)
    assert plain.max() == 255
    assert all(np.abs(other - plain).max() <= 4 for other in others)


def test_boxes_without_ink_or_off_the_page_are_empty():
    boxes = np.array([[0, 0, 9, 9], [50, 50, 60, 60], [-9, -9, -1, -1], [5, 5, 2, 2]])
    assert not prepare_boxes(np.full((20, 20), 200, np.uint8), boxes, 16).any()
