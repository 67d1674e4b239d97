"""The thresholds of preprocessing. Lengths are in glyph sides unless they say otherwise."""

from typing import NamedTuple


class Cleaning(NamedTuple):
    glyph_pixels: int = 44  # larger glyphs are scaled down to this, which is still more than the encoder sees
    faded: float = 0.6  # of the contrast in grey; text with less in the red channel is red itself
    ink_levels: tuple[int, int] = (100, 239)  # bounds on Otsu's threshold, which on a bare page would split the grain
    rule_length: float = 2.6  # no stroke runs straight for so long
    rule_flanks: float = 0.15  # the share of ink beside a line; with more it is the strokes of touching glyphs


class Geometry(NamedTuple):
    most_skew: float = 15.0  # degrees; a photograph taken by hand stays within this
    least_skew: float = 0.6  # degrees; under this, resampling blurs more than it straightens
    skew_gain: float = 1.1  # in sharpness over the page as it is; less comes by chance
    skew_length: float = 7  # shorter text shows no slant
    skew_points: int = 50  # of ink; fewer show no lines
    aspect_error: float = 0.05  # between a reading's stated page and the image; more is not rounding
    line_aspect: float = 2.5  # a longer box holds a line, and a squarer one a glyph
    offsets_tried: int = 3  # lines are evenly spaced, so a shift by one line fits nearly as well as the right one
    offset_fit: float = 0.8  # of the best offset's; each one tried costs embedding the page


CLEANING, GEOMETRY = Cleaning(), Geometry()
