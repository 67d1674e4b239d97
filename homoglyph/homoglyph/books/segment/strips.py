"""A stretch of one line of a scan, whichever way the line runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.preprocess.transforms import Pixels
from homoglyph.books.segment.settings import INK
from homoglyph.pages import Box

Profile = NDArray[np.int64]


class Strip(NamedTuple):
    """A stretch of a line: `start` to `end` along it, and `near` to `far` across it, in the scan's pixels."""

    vertical: bool
    start: int
    end: int
    near: int
    far: int

    @classmethod
    def of(cls, box: Sequence[int], vertical: bool) -> "Strip":
        x0, y0, x1, y1 = box if min(box) >= 0 else (max(edge, 0) for edge in box)
        return cls(vertical, y0, y1, x0, x1) if vertical else cls(vertical, x0, x1, y0, y1)

    @property
    def box(self) -> Box:
        _, start, end, near, far = self
        return Box(near, start, far, end) if self.vertical else Box(start, near, end, far)

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def thickness(self) -> int:
        return self.far - self.near

    def crop(self, ink: Pixels) -> Pixels:
        """Along by across."""
        return (ink if self.vertical else ink.T)[self.start : self.end, self.near : self.far]

    def along(self, ink: Pixels) -> Profile:
        """The amount of ink at each step along the line."""
        return self.crop(ink).sum(axis=1, dtype=np.int64)

    def across(self, ink: Pixels) -> Profile:
        return self.crop(ink).sum(axis=0, dtype=np.int64)


def tightened(strip: Strip, ink: Pixels) -> Strip:
    """`strip` without its blank margins, and without the edges of neighbouring lines that a padded box takes in."""
    wider = strip._replace(near=max(strip.near - 1, 0), far=strip.far + 1)
    across = wider.across(ink)
    if not across.any():
        return strip._replace(end=strip.start)
    outer = max(len(across) // 4, 1)

    def margin(profile: NDArray[np.int64], at_page_edge: bool) -> int:
        valley = int(profile[:outer].argmin())
        intrudes = profile[0] > 0 and not at_page_edge and 3 * profile[valley] < profile.mean()
        skipped = valley if intrudes else 0
        return skipped + int((profile[skipped:] > INK.margin * profile.max()).argmax())

    near = wider.near + margin(across, strip.near == 0)
    far = wider.near + len(across) - margin(across[::-1], len(across) < wider.thickness)
    band = strip._replace(near=near, far=max(far, near + 1))
    inked = np.flatnonzero(band.crop(ink).any(axis=1))
    if not len(inked):
        return strip._replace(end=strip.start)
    return band._replace(start=strip.start + int(inked[0]), end=strip.start + int(inked[-1]) + 1)
