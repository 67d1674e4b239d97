"""The thresholds of segmentation. Lengths are in pitches, the distance from one glyph to the next."""

from typing import NamedTuple


class Cosines(NamedTuple):
    """How far a cosine may fall below the page's usual one for a well-cut glyph, so that worn pages are not failed."""

    plain: float = 0.1  # some letter, beyond doubt
    sure: float = 0.12  # the letter that was read; it anchors the stretches beside it
    missed: float = 0.14  # enough to report ink that no box holds
    whole: float = 0.15  # a whole glyph, and no part of one
    absent: float = 0.25  # further below, the letter is not there
    miscut: float = 0.28  # further below, it is worth the time to cut again


class Costs(NamedTuple):
    """Of the steps of a path through a line's lattice, roughly in log-odds."""

    cut: float = 6.0  # for cutting through ink as wide as the line
    dirt: float = 42.0  # for passing a square of solid ink; a glyph holds about a quarter of one
    unread: float = 3.0  # engines drop glyphs more often than they invent them
    invented: float = 5.0
    invented_mark: float = 3.5  # a faint stop is often lost with the paper's grain
    per_cosine: float = 14.0  # puts the encoder's cosines on this scale
    misread: float = 0.13  # the cosine that a segment forfeits for being another character than the one read
    cell_spread: float = 0.17  # the standard deviation of a letter's length
    longest_glyph: float = 1.45  # a longer segment is two glyphs
    owned_paper: float = 0.7  # the most of a gap that counts towards the cell beside it


class Lines(NamedTuple):
    """What the reading's boxes say of a line."""

    most_characters: int = 400  # in one box; more is no line of text
    aside: float = 0.3  # a box this far to the side of the last is in another line, as in a note
    gap: float = 1.5  # and one this far on starts another run
    aspect: float = 1.5  # a squarer run does not show its direction, and takes the page's
    long_run: int = 5  # characters; with fewer, one too many or too few spoils the pitch
    pitch_slack: tuple[float, float] = (0.12, 0.04)  # how far a long run's pitch, and a short one's, may be its own
    crowded: float = 0.68  # of the line's thickness; a smaller pitch suggests a double-column note
    same_size: float = 0.2  # a run's thickness within this log ratio of the page's is the same type
    flat: float = 0.4  # of the page's thickness; a thinner, short run holds 一 or the like
    overlap: tuple[float, float] = (0.6, 0.4)  # of the shorter box, and of the pitch; true boxes overlap less
    overlong: float = 0.8  # beyond its characters; a true box is not that long
    cuts_ink: float = 0.35  # of the line's mean ink; true boxes end in less
    one_glyph: float = 1.8  # a longer box holds more than its one character


class ForcedAlignment(NamedTuple):
    """When a new cut replaces the old. Gains are in cosine."""

    most_regret: float = 3.5  # a segment that only worse paths take is not embedded, which is the main cost
    rival_lead: float = 0.1  # of another character or another cut; less is noise
    over_given: tuple[float, float] = (0.25, 0.05)  # in all and for each glyph: a reader's own boxes are mostly right
    several_lines: float = 1.7  # a thicker box is no single line
    note_density: float = 1.25  # letters to a pitch, from which a double-column note is tried
    note_gutter: float = 0.5  # of the mean ink; a note has a lighter gap down its middle
    note_gain: float = 0.15  # for each letter, since half a glyph is often a character too


class Ink(NamedTuple):
    """The sizes of ink that tell glyphs from marks and dirt."""

    waist_reach: float = 0.11  # about a stroke's width; cuts closer together than this add nothing
    scrap: float = 0.05  # of a glyph's square; less may be left out as dirt
    margin: float = 0.03  # of the most ink across a line; less at its edge is only specks
    grain: float = 0.15  # unrecognised ink that is shorter is the paper's
    unread: float = 0.55  # unread ink that is shorter is a stop or a speck
    letter: tuple[float, float] = (0.4, 0.7)  # the shorter and the longer side of a letter that was read as a mark
    glyph: tuple[float, float] = (0.6, 1.4)  # the range of a missed glyph's longer side
    solid: tuple[float, float] = (0.5, 0.6)  # its shorter side, of the pitch and of the longer; a frame's scrap is thin
    smear: tuple[float, float] = (0.9, 0.25)  # along and across: joins a line's glyphs, but not two lines
    merged_lines: float = 1.9  # a thicker blot is several lines


class Pages(NamedTuple):
    """Whether a reading lies on its page, by the share of its letters that the encoder recognises."""

    recognised: tuple[float, float] = (0.12, 0.3)  # a letter's most shortfall from the best cosine, and its least
    usual_quantile: float = 0.6  # of the best cosines; above the median, since miscut glyphs lower them
    upright: float = 0.3  # a page on its side stays well under this
    turned: float = 0.2  # more, for any other pose: most pages are upright
    in_place: float = 0.8  # no offset could do much better
    gain_to_move: float = 0.15  # more than cutting the same glyphs a little differently gains
    same_page: float = 0.15  # another page's reading matches less, by chance
    fewest_to_refuse: int = 12  # letters; fewer may all be misread


COSINES, COSTS, LINES, ALIGNMENT, INK, PAGES = Cosines(), Costs(), Lines(), ForcedAlignment(), Ink(), Pages()
