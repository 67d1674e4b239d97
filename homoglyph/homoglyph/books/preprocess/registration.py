"""Where a reading's boxes might lie on an image that has another border than the one that was read."""

from collections.abc import Iterator

import cv2
import numpy as np

from homoglyph.books.preprocess.cleaning import glyph_size
from homoglyph.books.preprocess.settings import GEOMETRY
from homoglyph.books.preprocess.transforms import Boxes, Pixels, Pose, as_boxes
from homoglyph.pages import Page, printed_length

_GLYPH_PIXELS = 12  # at which boxes are laid on ink; the cutting absorbs an error of a pixel


def offset_poses(page: Page, image: Pixels) -> Iterator[Pose]:
    """Upright poses in which the boxes cover the most ink. Only the encoder can say whether it is the right ink."""
    glyphs = [glyph for line in page.lines for glyph in line.glyphs if glyph.text.strip()]
    boxes = as_boxes([glyph.box for glyph in glyphs])
    size = glyph_size(boxes, np.array([printed_length(glyph.text.strip()) for glyph in glyphs]))
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    for scale in _scales(page.size, grey.shape[1], grey.shape[0]):
        zoom = min(_GLYPH_PIXELS / (size * scale), 1)
        if min(grey.shape) * zoom < 1:
            continue
        small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for right, down in _best_shifts(np.rint(boxes * scale * zoom).astype(np.int64), small):
            yield Pose(scale=scale, right=round(right / zoom), down=round(down / zoom))


def _scales(declared: tuple[int, int] | None, width: int, height: int) -> list[float]:
    """The same pixels; or, for a stated size, the whole image or all of it but an even border."""
    if not declared or min(declared) <= 0:
        return [1.0]
    across, down = declared
    inside_border = (width - height) / (across - down) if across != down else 1.0
    scales = (round(scale, 3) for scale in (1.0, inside_border, width / across))
    return [scale for scale in dict.fromkeys(scales) if scale > 0]


def _best_shifts(boxes: Boxes, grey: Pixels) -> Iterator[tuple[int, int]]:
    """By cross-correlation, among the shifts that keep the boxes on the page. Edges stand for ink of either colour."""
    margin = _GLYPH_PIXELS
    edges = np.pad(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), 2 * margin)
    corner = boxes[:, :2].min(axis=0) - margin
    width, height = boxes[:, 2:].max(axis=0) + margin - corner
    if not (0 < width <= edges.shape[1] and 0 < height <= edges.shape[0]):
        return
    covered = np.zeros((height, width), np.uint8)
    for x0, y0, x1, y1 in (boxes - np.tile(corner, 2)).tolist():
        covered[y0:y1, x0:x1] = 1
    fit = cv2.matchTemplate(edges, covered, cv2.TM_CCOEFF)
    least = max(GEOMETRY.offset_fit * float(fit.max()), 0)
    for _ in range(GEOMETRY.offsets_tried):
        _, best, _, (x, y) = cv2.minMaxLoc(fit)
        if best <= least:
            return
        yield x - 2 * margin - int(corner[0]), y - 2 * margin - int(corner[1])
        fit[max(y - margin // 2, 0) : y + margin // 2 + 1, max(x - margin // 2, 0) : x + margin // 2 + 1] = 0
