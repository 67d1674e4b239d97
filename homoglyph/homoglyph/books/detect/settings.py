"""The thresholds of detection. The rankers were fitted with `NEIGHBOURS`, `PRIORS` and `CANDIDATES` as they are."""

from typing import NamedTuple


class Neighbours(NamedTuple):
    per_glyph: int = 15  # enough to outvote a few misreadings
    most_for_exact: int = 6_000  # glyphs; all pairs take quadratic time
    cell: int = 150  # glyphs; cells of one size keep the time for each glyph nearly the same in a book of any length
    probes: int = 8  # cells searched for each glyph, which finds about 99% of the exact neighbours
    usual_distance: float = 0.15  # in cosine, between glyphs of one character, until a book has enough to say


class Priors(NamedTuple):
    """What is assumed before the book says otherwise; mostly as the observations that it is worth."""

    font_map: float = 4.0  # in units of a prototype's squared length, spread over all dimensions: some 500 characters
    covariance: float = 300.0  # one of 128 dimensions is not to be trusted on fewer
    ngram: float = 10.0  # occurrences of a neighbour before its own followers outweigh plain frequency
    tier_shares: tuple[float, ...] = (0.05, 0.01, 2e-3, 3e-4, 3e-5)  # of each tier's characters, that a short book uses
    shortfall: tuple[float, float] = (0.12, 0.04)  # from the best cosine, at which trust is a half; and its scale
    confidence: float = 0.9  # where the engine gives none: most readings are right
    unjudged: float = 0.8  # the weight in the n-grams of a mark, which nothing has checked


class Shortlist(NamedTuple):
    per_glyph: int = 10  # the time of weighing grows with it
    sharpness: float = 0.2  # the likelihood treats correlated dimensions as independent, so it is tempered
    least_weight: float = 0.02  # a class with less has no glyph that is believed
    trusted: float = 0.8  # such glyphs share one search of the fonts, from their class's centre
    poor_fit: float = 0.25  # the share of glyphs that rare characters are searched for; they are most of the table
    twin: float = 0.85  # a cosine between prototypes, above which no ink could tell them apart


class Policy(NamedTuple):
    """What is flagged, and what is corrected unseen."""

    listed: float = 0.15  # the suspicion from which a glyph is worth a reviewer's look
    flagged: float = 0.5  # more likely wrong than right
    surely_wrong: float = 0.8  # from here a correction fixes many times as much as it breaks
    likely: float = 0.5  # the suggestion must be likelier than all others together
    group: tuple[int, float] = (3, 2 / 3)  # so many doubted glyphs, and this share of their reading, are one bet
    surely_all_wrong: float = 0.95  # the mean suspicion that such a bet needs
    least_likeness: float = 0.55  # of the book's usual cosine with a prototype; a blot has less
    script_share: float = 0.002  # of the text; a script with less was only misread into it
    unrelated: float = 0.3  # a cosine between prototypes; under it the reading is no look-alike of the ink
    no_ink: float = 0.95  # the suspicion of a character with no ink, between two that were found
    lost: float = 0.7  # and where those were not: flagged, but never deleted unseen
    unread: float = 0.9  # of unread ink inside the text
    marginal: float = 0.5  # and outside it, where it may be a note or a page number that was left out on purpose
    habit: tuple[int, float] = (5, 0.05)  # this many mix-ups of 己, 已 and 巳, plus this share, are the carver's


class Forms(NamedTuple):
    """When another form of the character read is taken to be printed."""

    lead: tuple[float, ...] = (0.04, 0.04, 0.05, 0.12, 0.15)  # in cosine, by tier: many rare forms may win by chance
    pooled: int = 6  # neighbours; one blurred glyph may pass for either form, but with its look-alikes it does not
    good_fit: float = 0.85  # of the book's usual cosine with a prototype, to clear a seeming hallucination
    doubt_left: float = 0.45  # of a cleared glyph's suspicion: no longer flagged, and still listed


NEIGHBOURS, PRIORS, CANDIDATES, POLICY, FORMS = Neighbours(), Priors(), Shortlist(), Policy(), Forms()
