"""A channel spelled out for two tables' alphabets, as the kernels read it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.alphabets import HANGUL, PARTS, SAME, Alphabets, Roles
from homoglyph.linking.calibrated.channel import DROP, INSERT, KEEP, KEPT, MOVES, NO_CHARACTER, SWAP
from homoglyph.linking.channel import Channel, Table
from homoglyph.matching.scan import empty_gains
from homoglyph.matching.strings import Strings, starts_of

PRIOR_CONFUSIONS = 12.0  # misreadings' worth of belief in likeness, against those counted for a character
STEPS_PER_NAT = 10
_ROWS_AT_ONCE = 256
_UNSEEN_HOMOPHONES = 2e-3  # a syllable is one of some 500, whichever of its Hanja a small table happens to have
_BY_SOUND = 0.3  # in search, how far a Hanja's reading stands in for the character itself


@dataclass(frozen=True, eq=False)
class Sides:
    """The two tables' strings, each with its end, and what is known of their characters. `share` is per read letter."""

    readings: Strings
    keys: Strings
    contexts: NDArray[np.uint8]
    alphabets: Alphabets
    share: Table


class Looks(NamedTuple):
    """All that `fill_swap_weights` needs."""

    likeness: NDArray[np.uint8]
    read_parts: NDArray[np.uint8]
    key_parts: NDArray[np.uint8]
    by_likeness: Table
    by_parts: Table


class Counts(NamedTuple):
    """Key letters and amounts, in one run for each of something."""

    starts: NDArray[np.int64]
    letters: NDArray[np.int64]
    amounts: Table


class Emissions(NamedTuple):
    """Per key letter: `by_letter` weighs moves, `totals` normalises swaps and halves, `forms` shares a keep among
    variants and `homophones` among the Hanja of a syllable, `confused` totals its counted confusions. `confusions` has
    a run for each read letter."""

    looks: Looks
    moves: Table
    by_letter: Table
    by_context: Table
    totals: Table
    share: Table
    forms: Table
    homophones: Table
    confusions: Counts
    confused: Table
    read_roles: Roles
    key_roles: Roles


def runs(owners: NDArray[np.integer], letters: NDArray[np.integer], amounts: Table, count: int) -> Counts:
    order = np.argsort(owners, kind="stable")
    return Counts(starts_of(np.bincount(owners, minlength=count)), letters[order].astype(np.int64), amounts[order])


def looks_of(channel: Channel, alphabets: Alphabets) -> Looks:
    return Looks(alphabets.likeness, alphabets.read_parts, alphabets.key_parts, channel.likeness, channel.parts)


@kernel
def fill_swap_weights(looks: Looks, key: int, half: int, weights: Table) -> None:
    """How readily one key letter is swapped for each read letter, or with `half` split into it."""
    likeness, by_likeness = looks.likeness[key], looks.by_likeness[half]
    for read in range(len(weights)):
        weights[read] = by_likeness[likeness[read]]
    for part in range(1 if half else PARTS):
        if part < 2 or looks.key_parts[part, key]:
            by_part, values = looks.by_parts[part, looks.key_parts[part, key]], looks.read_parts[part]
            for read in range(len(weights)):
                weights[read] *= by_part[values[read]]


@kernel
def _totals(looks: Looks, share: Table, unseen: float, weights: Table, totals: Table) -> None:
    for half in range(2):
        for key in range(totals.shape[1]):
            fill_swap_weights(looks, key, half, weights)
            totals[half, key] = unseen
            for read in range(len(share)):
                totals[half, key] += share[read] * weights[read]


def unseen_share(share: Table) -> float:
    """The chance of a character that the left table lacks. Such characters are taken to have weight 1."""
    return max(1 - float(share.sum()), 0.01)


def _places(alphabet: NDArray[np.int32], codes: Table) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where `codes` stand in `alphabet`, and which of them do. NO_CHARACTER stands after its last."""
    nothing = codes == NO_CHARACTER
    return np.where(nothing, len(alphabet), np.searchsorted(alphabet, codes)), np.isin(codes, alphabet) | nothing


def by_char(channel: Channel, alphabet: NDArray[np.int32]) -> Table:
    weights = np.ones((len(alphabet) + 1, MOVES))
    letters, known = _places(alphabet, channel.by_char[:, 0])
    weights[letters[known]] = channel.by_char[known, 1:]
    return weights


def spell_out(channel: Channel, sides: Sides) -> Emissions:
    looks, share = looks_of(channel, sides.alphabets), sides.share
    totals = np.empty((2, len(looks.likeness)))
    _totals(looks, share, unseen_share(share), np.empty(len(share)), totals)
    keys, key_known = _places(sides.keys.alphabet, channel.confusions[:, 0])
    reads, read_known = _places(sides.readings.alphabet, channel.confusions[:, 1])
    amounts, known = channel.confusions[:, 2], key_known & read_known
    (form_keys, form_reads), (sound_keys, sound_reads) = sides.alphabets.forms, sides.alphabets.homophones
    return Emissions(
        looks,
        channel.moves,
        channel.by_kind[looks.key_parts[0]] * by_char(channel, sides.keys.alphabet),
        channel.by_context,
        totals,
        share,
        np.bincount(form_keys, share[form_reads], len(looks.likeness)).astype(np.float64),
        np.bincount(sound_keys, share[sound_reads], len(looks.likeness)) + np.float64(_UNSEEN_HOMOPHONES),
        runs(reads[known], keys[known], amounts[known], len(share)),
        np.bincount(keys[key_known], amounts[key_known], len(looks.likeness)).astype(np.float64),
        sides.alphabets.read_roles,
        sides.alphabets.key_roles,
    )


def search_gains(weights: Emissions, sides: Sides) -> tuple[NDArray[np.uint8], Table]:
    """The channel without its memory, for the exact search that finds candidates: gains, and each key letter's bias."""
    rates = weights.moves[KEPT:].mean(axis=0) * weights.by_letter[:-1] + 1e-9
    rates /= rates.sum(axis=1, keepdims=True)
    reads, keys = len(weights.share), len(rates)
    read_of = np.repeat(np.arange(reads), np.diff(weights.confusions.starts))
    counted = runs(weights.confusions.letters, read_of, weights.confusions.amounts, keys + 1)
    (form_keys, form_reads), (sound_keys, sound_reads) = sides.alphabets.forms, sides.alphabets.homophones

    def swap_ratios(first: int, last: int) -> Table:
        """The chance of each read letter given that the key letter was swapped, over that letter's share."""
        ratios = np.empty((last - first, reads))
        for key, row in enumerate(ratios, first):
            fill_swap_weights(weights.looks, key, 0, row)
            row *= PRIOR_CONFUSIONS / weights.totals[0, key]
            run = slice(counted.starts[key], counted.starts[key + 1])
            row[counted.letters[run]] += counted.amounts[run] / weights.share[counted.letters[run]]
        return ratios / (PRIOR_CONFUSIONS + weights.confused[first:last, None])

    inserted = np.median(rates[:, INSERT]) * swap_ratios(keys, keys + 1)[0] if keys else np.ones(reads)
    gains = empty_gains(reads, keys)
    for first in range(0, keys, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, keys)
        paired = swap_ratios(first, last) * rates[first:last, SWAP, None]
        key, read = (letters[(first <= form_keys) & (form_keys < last)] for letters in (form_keys, form_reads))
        kept = (weights.looks.likeness[key, read] == SAME) / weights.share[read] + 1 / weights.forms[key]
        paired[key - first, read] += rates[key, KEEP] * kept / 2
        key, read = (letters[(first <= sound_keys) & (sound_keys < last)] for letters in (sound_keys, sound_reads))
        among = np.where(weights.looks.read_parts[0, read] == HANGUL, weights.share[read], weights.homophones[key])
        paired[key - first, read] += rates[key, KEEP] * _BY_SOUND / among
        paired[:, weights.read_roles.placeholder[:-1]] += rates[first:last, KEEP, None]
        paired[weights.key_roles.placeholder[first:last]] += np.median(rates[:, KEEP])
        odds = (paired / inserted / rates[first:last, DROP, None]).astype(np.float32).clip(min=1)
        gains[:reads, first:last] = (STEPS_PER_NAT * np.log(odds) + 0.5).clip(max=255).astype(np.uint8).T
    return gains, np.rint(STEPS_PER_NAT * np.log(rates[:, DROP]))
