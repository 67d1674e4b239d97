"""What is worked out once about a book's glyphs, before any evidence is weighed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices, adapt, sums_by
from homoglyph.books.detect.candidates import font_candidates
from homoglyph.books.detect.neighbours import Graph, neighbour_graph
from homoglyph.books.detect.ngrams import familiarity
from homoglyph.books.detect.settings import CANDIDATES, NEIGHBOURS, PRIORS
from homoglyph.books.letters import are_letters, code_of
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.glyphs.nearest import nearest
from homoglyph.glyphs.neighbours import answer_codes
from homoglyph.glyphs.space import GlyphSpace, unit
from homoglyph.text.scripts import from_code_points, tiers
from homoglyph.text.variants import are_variants, fold

UNREAD = 0  # the alphabet's first character, which stands for no reading


@dataclass(frozen=True, eq=False)
class Observations:
    """Characters are numbered by their place in `alphabet`; arrays have a row a glyph unless they say otherwise.

    `text` is the whole reading in order, marks too, and `places` the glyphs' places in it. `trust` is a first guess
    that each reading is right, and `from_fonts` the prototypes nearest to each glyph or to its class.
    """

    alphabet: NDArray[np.int32]
    prototypes: Floats  # a row a character, as are the next two
    family: Indices  # one number for all the forms of a character
    familiarity: Floats
    text: Indices
    places: NDArray[np.intp]
    vectors: Floats
    read: Indices
    confidence: Floats
    shared: NDArray[np.bool_]
    graph: Graph
    affinity: Floats  # of each neighbour in the graph: 1 for a twin, near 0 for a stranger
    trust: Floats
    from_fonts: Indices
    usual_cosine: float  # between a glyph and the prototype of its reading

    def are_forms(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        """Element by element: the same character, or variant forms of one."""
        first, second = np.broadcast_arrays(first, second)
        same = first == second
        related = (self.family[first] == self.family[second]) & ~same
        pairs, which = np.unique(np.column_stack([first[related], second[related]]), axis=0, return_inverse=True)
        same[related] = np.array([are_variants(*from_code_points(pair)) for pair in self.alphabet[pairs]], bool)[which]
        return same


def observe(table: GlyphTable, space: GlyphSpace, workers: int | None = 1) -> Observations:
    """The glyph table must hold at least one glyph."""
    in_text = np.flatnonzero(np.isin(table.state, (State.GLYPH, State.MARK, State.LOST)))
    codes = np.array([code_of(text) for text in table.text[in_text]], np.int32)
    places = np.flatnonzero(table.state[in_text] == State.GLYPH)
    glyphs = in_text[places]
    vectors, confidence = table.vector[glyphs], table.confidence[glyphs]
    graph = neighbour_graph(vectors, workers)
    named, read = np.unique(codes[places], return_inverse=True)
    prototypes = space.vectors(named)
    affinity = _affinity(graph, read)
    own = np.einsum("ij,ij->i", vectors, prototypes[read])
    best = np.maximum(nearest(vectors, prototypes, 1, workers)[0][:, 0], np.quantile(own, 0.25))
    trust = _first_trust(best - own, read, graph, affinity, confidence) * (codes[places] != UNREAD)

    answers = answer_codes(space)
    answers = answers[are_letters(answers)]
    used = np.zeros(0x110000, np.float32)
    np.maximum.at(used, codes[places], trust)
    prior = np.full(0x110000, -11, np.float32)
    prior[answers] = familiarity(answers, used[answers])
    from_fonts = _from_fonts(vectors, read.astype(np.int32), trust, prototypes, answers, prior, space, workers)

    alphabet = np.unique(np.concatenate([[UNREAD], codes, from_fonts.ravel()])).astype(np.int32)
    family = np.unique([fold(char) for char in from_code_points(alphabet)], return_inverse=True)[1].astype(np.int32)
    text = np.searchsorted(alphabet, codes).astype(np.int32)
    return Observations(
        alphabet=alphabet,
        prototypes=space.vectors(alphabet),
        family=family,
        familiarity=prior[alphabet],
        text=text,
        places=places,
        vectors=vectors,
        read=text[places],
        confidence=confidence,
        shared=table.shared[glyphs],
        graph=graph,
        affinity=affinity,
        trust=trust,
        from_fonts=np.searchsorted(alphabet, from_fonts).astype(np.int32),
        usual_cosine=float((trust @ own + 1.6) / (trust.sum() + 2)),
    )


def _affinity(graph: Graph, read: NDArray[np.intp]) -> Floats:
    """Distances are judged against those between this book's glyphs of one reading."""
    alike = graph.cosines[(read[graph.indices] == read[:, None]) & (graph.indices >= 0)]
    prior = NEIGHBOURS.usual_distance
    usual = (float(np.median(1 - alike)) * len(alike) + prior * 5) / (len(alike) + 5) if len(alike) else prior
    return (1 / (1 + ((1 - graph.cosines) / (1.5 * usual + 0.03)) ** 6) * (graph.indices >= 0)).astype(np.float32)


def _first_trust(
    shortfall: Floats, read: NDArray[np.intp], graph: Graph, affinity: Floats, confidence: Floats
) -> Floats:
    """`shortfall` is how much less each glyph is like its reading's prototype than it might be."""
    by_font = 1 / (1 + np.exp((shortfall - PRIORS.shortfall[0]) / PRIORS.shortfall[1]))
    agreeing = (affinity * (read[graph.indices] == read[:, None])).sum(axis=1)
    by_neighbours = (agreeing + by_font) / (affinity.sum(axis=1) + 1)
    by_engine = 0.25 + 0.75 * np.nan_to_num(confidence, nan=PRIORS.confidence)
    return ((by_font + by_neighbours) / 2 * by_engine).astype(np.float32)


def _from_fonts(
    vectors: Floats,
    read: Indices,
    trust: Floats,
    prototypes: Floats,
    answers: NDArray[np.int32],
    prior: Floats,
    space: GlyphSpace,
    workers: int | None,
) -> NDArray[np.int32]:
    """Code points, four in ordinary use and one rare. Trusted glyphs share the search for their class's centre."""
    metric, _ = adapt(vectors, read, trust, prototypes)
    weights = trust + np.float32(1e-3)
    centres = sums_by(read, weights, vectors, len(prototypes)) / np.bincount(read, weights)[:, None].astype(np.float32)
    is_rare = tiers(answers) > 2
    alone = trust < CANDIDATES.trusted
    points = np.vstack([centres, vectors[alone]])
    found = font_candidates(points, metric, space, answers[~is_rare], prior, 4, workers)[:, [0, 1, 2, 3, 3]]
    fit = np.einsum("ij,ij->i", unit(points), space.vectors(found[:, 0]))
    wanted = (fit < np.quantile(fit, CANDIDATES.poor_fit)) | np.append(np.zeros(len(centres), bool), trust[alone] == 0)
    if wanted.any() and is_rare.any():
        found[wanted, 4:] = font_candidates(points[wanted], metric, space, answers[is_rare], prior, 1, workers)
    return found[np.where(alone, len(centres) + np.cumsum(alone) - 1, read)]
