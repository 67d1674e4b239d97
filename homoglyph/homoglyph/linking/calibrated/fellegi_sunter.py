"""Fellegi and Sunter's model: each column's levels of agreement have rates among partners, and among other pairs.

A row with no partner is a stranger, whose cells are each new or some namesake's, or a relative of one right record,
which it resembles in several columns at once: a branch, a neighbour, a sister. Those rates are learned from every row
with its partner taken away, so the links themselves cannot teach that resemblance means identity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from homoglyph.linking.calibrated.comparisons import Comparison, TextComparison
from homoglyph.linking.calibrated.name_odds import Mask
from homoglyph.linking.channel import Table

_BELIEF_IN_PARTNERS, _BELIEF_IN_OTHERS = 5.0, 20.0  # in rows
_BELIEF_IN_NAMES = 50.0  # two firms at one address must not teach a small table that names do not matter
_ENOUGH_LINKS, _LEAST_GAIN = 20, 2.0  # the gain is in nats
_STEPS = 25


@dataclass(frozen=True, eq=False)
class Rates:
    """Per column: the shares of its levels among `partners` (m) and `relatives` (u), and the share of `namesakes`
    among other things' cells.

    `kinship` is the share of relatives among rows with no partner. Column `main` holds the names.
    """

    partners: Sequence[Table]
    relatives: Sequence[Table]
    namesakes: Sequence[float]
    kinship: float
    main: int | None

    @cached_property
    def in_force(self) -> "Rates":
        """The name alone says what is the same thing, except as far as some other column can tell things apart."""
        others = [1 - rates[-1] for column, rates in enumerate(self.partners) if column != self.main]
        telling = min(2 * max(others) + 1e-9, 1) if others else 0
        namesakes = [share * (telling if column == self.main else 1) for column, share in enumerate(self.namesakes)]
        partners = [
            telling * m + (1 - telling) * np.eye(len(m))[0] if column == self.main else m
            for column, m in enumerate(self.partners)
        ]
        return replace(self, partners=partners, namesakes=namesakes, kinship=self.kinship * telling)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows and their candidates, compared in every column. `listed` is where there is a candidate.

    `per_record` is the chance of picking one of the right records that each row could be linked to. Within one
    table a row may have many partners, so candidates are judged `pairwise`.
    """

    columns: Sequence[Comparison]
    listed: Mask
    per_record: Table
    pairwise: bool

    def text(self, column: int) -> TextComparison:
        compared = self.columns[column]
        assert isinstance(compared, TextComparison)
        return compared


@dataclass(frozen=True, eq=False)
class MatchWeights:
    """Per column: its `levels`, and the logs of their ratios for a partner and a relative, as rows x candidates."""

    pairs: Pairs
    rates: Rates
    levels: Sequence[Table]
    partner: Table
    relative: Table
    listed: Mask

    def _as_relative(self, without: int | None = None) -> Table:
        total = self.relative.sum(axis=0) - (0 if without is None else self.relative[without])
        return np.where(self.listed, total + np.log(self.rates.kinship * self.pairs.per_record[:, None]), -np.inf)

    def unmatched(self, without: int | None = None) -> Table:
        """For each candidate, the log chance of its row if it is no partner, over the row's chance as a stranger."""
        if not self.rates.kinship:
            return np.zeros(self.listed.shape)
        logs = self._as_relative(without)
        related = logs if self.pairs.pairwise else np.broadcast_to(_log_sum(logs)[:, None], logs.shape)
        return np.logaddexp(np.log1p(-self.rates.kinship), related)

    def evidence(self, without: int | None = None) -> Table:
        """Each candidate's log odds against the row having no partner, from all columns or `without` one."""
        total = self.partner.sum(axis=0) - (0 if without is None else self.partner[without])
        return np.where(self.listed, total - self.unmatched(without), -np.inf)

    def kin(self) -> Table:
        """Given that the row has no partner, the probability that it is a relative of each candidate."""
        logs = self._as_relative()
        return np.exp(logs - np.logaddexp(np.log1p(-self.rates.kinship), _log_sum(logs))[:, None])


def _log_sum(logs: Table) -> Table:
    highest = logs.max(axis=1, initial=-700)
    return np.log(np.exp(logs - highest[:, None]).sum(axis=1) + 1e-300) + highest


def weigh(pairs: Pairs, rates: Rates, absent: Mask | None = None) -> MatchWeights:
    """With `absent`, as if those candidates were not in the right table."""
    rates = rates.in_force
    levels = [column.levels(share, absent) for column, share in zip(pairs.columns, rates.namesakes, strict=True)]
    partner, relative = (
        np.log([ratios @ shares + 1e-300 for ratios, shares in zip(levels, kind, strict=True)])
        for kind in (rates.partners, rates.relatives)
    )
    return MatchWeights(
        pairs, rates, levels, partner, relative, pairs.listed if absent is None else pairs.listed & ~absent
    )


def _shares(counts: Table, start: Table, belief: float) -> Table:
    return (counts + belief * start) / (counts.sum() + belief)


def _explained(ratios: Table, shares: Table, amounts: Table) -> Table:
    """The `amounts` of some cases, shared among the alternatives whose `ratios` (cases x alternatives) they have."""
    return shares * ((amounts / (ratios @ shares + 1e-300)) @ ratios)


def _partner_rates(weights: MatchWeights, column: int, start: Table, prior: Table) -> Table:
    """One column's m, from the pairs that the other columns alone make likely, so that it cannot vouch for itself."""
    without, rows = weights.evidence(column) + prior, np.arange(len(prior))
    best = without.argmax(axis=1)
    rest, rest_without = weights.evidence() + prior, without.copy()
    rivals = (rows, best) if not weights.pairs.pairwise else ...
    rest[rivals] = rest_without[rivals] = -np.inf
    likely = without[rows, best] > np.logaddexp(0, _log_sum(rest_without))
    likely &= weights.pairs.columns[column].filled[rows, best]
    odds = (without + weights.unmatched(column) - weights.unmatched())[rows, best] - np.logaddexp(0, _log_sum(rest))
    odds, ratios = (
        np.exp(odds[likely].clip(-100, 100)),
        weights.levels[column][rows[likely], best[likely]].clip(max=1e99),
    )
    shares, belief = (
        weights.rates.partners[column],
        _BELIEF_IN_NAMES if column == weights.rates.main else _BELIEF_IN_PARTNERS,
    )
    for _ in range(_STEPS):
        beliefs = 1 - 1 / (1 + odds * (ratios @ shares))
        shares = _shares(_explained(ratios, shares, beliefs), start, belief)
    gain = np.log((1 + odds * (ratios @ shares)) / (1 + odds)).sum()
    # A column that has had its chance and explains nothing counts for nothing, not for what was first believed of it.
    return np.eye(len(shares))[-1] if len(odds) >= _ENOUGH_LINKS and gain < _LEAST_GAIN else shares


def learn(weights: MatchWeights, now: Rates, start: Rates, prior: Table, partners: Mask, matched: Table) -> Rates:
    """The rates that these rows suggest.

    `prior` is each candidate's log prior odds. With probability `matched`, a row's `partners` are what they seem.
    """
    pairs, cases = weights.pairs, ((None, 1 - matched), (partners, matched))
    namesakes = []
    for column, share, first in zip(pairs.columns, now.namesakes, start.namesakes, strict=True):
        ratios = np.concatenate([column.as_namesake(absent) for absent, _ in cases])
        amounts = np.concatenate([amount * column.filled.any(axis=1) for _, amount in cases])
        for _ in range(_STEPS // 5):
            explained = amounts @ (share * ratios / (1 - share + share * ratios))
            share = (explained + _BELIEF_IN_OTHERS * first) / (amounts.sum() + _BELIEF_IN_OTHERS)
        # Two records of the right table with one value are namesakes, which no guess about the links can explain away.
        namesakes.append(share if pairs.pairwise else max(share, first))
    counts, related = [np.zeros(len(shares)) for shares in now.relatives], 0.0
    for absent, amount in cases:
        alone = weights if absent is None else weigh(pairs, now, absent)
        kin = alone.kin() * amount[:, None]
        related += kin.sum()
        for column, levels, shares, counted in zip(pairs.columns, alone.levels, now.relatives, counts, strict=True):
            counted += _explained(levels[column.filled], shares, kin[column.filled])
    relatives = [_shares(*pair, _BELIEF_IN_OTHERS) for pair in zip(counts, start.relatives, strict=True)]
    if now.main is not None:
        # Relatives that mostly had the very same name would be partners by another word, and take their place.
        shares, most = relatives[now.main], min(relatives[now.main][0], start.relatives[now.main][0])
        relatives[now.main] = np.append(most, shares[1:] * (1 - most) / shares[1:].sum())
    return Rates(
        partners=[_partner_rates(weights, column, first, prior) for column, first in enumerate(start.partners)],
        relatives=relatives,
        namesakes=namesakes,
        kinship=(related + _BELIEF_IN_OTHERS * start.kinship) / (len(matched) + _BELIEF_IN_OTHERS),
        main=now.main,
    )
