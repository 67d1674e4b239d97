"""Fitting the model to the tables by expectation-maximisation, with no labels."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated import fellegi_sunter, linker
from homoglyph.linking.calibrated.belief_propagation import Claims, Prior, coverage
from homoglyph.linking.calibrated.candidates import Keys, Rows, merged
from homoglyph.linking.calibrated.decoys import NearMisses, decoy_shift
from homoglyph.linking.calibrated.fellegi_sunter import MatchWeights, Pairs, Rates
from homoglyph.linking.calibrated.problem import Model, Problem, starting_rates
from homoglyph.linking.calibrated.spellings import learned_rates
from homoglyph.linking.calibrated.text_columns import STARTING_DAMAGE, TextModel
from homoglyph.linking.channel import Table
from homoglyph.linking.records import NONE
from homoglyph.progress import progress

_ROUNDS = 6
# Candidates a row: in the first round, and afterwards, when they must also be within so many nats of its best.
_LONG_LIST, _SHORT_LIST, _MARGIN = 10, 6, 10.0
# Learning from unlikely links would teach the channel that anything can become anything, which breeds more of them.
_LEARNED_FROM = 0.3
_SURE, _CLEAR = 0.95, 2.0  # a probability, and log odds
_TRUST, _FEW_LINKS = 0.1, 5  # how far other columns count before their worth is known; and links that chance may make
_BELIEF_IN_DAMAGE, _LEAST_SHARE = 2.0, 1e-5  # the belief is in links
_DECOYS, _DECOYS_FROM = 1500, 2  # rows at most, and the round in which the links are good enough to draw them


@dataclass(frozen=True, eq=False)
class _Expectation:
    """What a model makes of the `rows` that it is fitted to."""

    rows: Rows
    weights: MatchWeights
    claims: Claims
    beliefs: NDArray[np.float32]
    prior: Prior

    @property
    def best(self) -> tuple[Rows, Rows]:
        """Each row's place, and that of its strongest candidate."""
        return np.arange(len(self.rows)), self.claims.evidence.argmax(axis=1)


def _expect(problem: Problem, model: Model, rows: Rows, keys: Keys, pairs: Pairs, prior: Prior | None) -> _Expectation:
    weights = fellegi_sunter.weigh(pairs, model.rates)
    claims = linker.as_claims(problem, model, rows, keys, weights).claims
    return _Expectation(rows, weights, claims, *linker.beliefs_in(problem, claims, prior, sweeps=18))


def _with_rates(problem: Problem, model: Model, start: Rates, now: _Expectation) -> Model:
    """With the columns' worth learned anew."""
    claims, beliefs = now.claims, now.beliefs
    rate = 1 / len(problem.right) if problem.within else now.prior.rate * claims.key_copies[claims.keys]
    odds = np.log(rate / problem.block_shares[now.rows, None])
    partners = np.arange(beliefs.shape[1]) == beliefs.argmax(axis=1)[:, None]
    matched = beliefs.sum(axis=1).clip(max=1)
    if problem.within:  # a record may have many duplicates, and none of them must be taken for a relative
        partners |= claims.evidence + np.log(rate) > 0
        matched = np.where(claims.evidence.max(axis=1) + np.log(rate) > _CLEAR, 1, matched)
    # Namesakes were counted by equal cells, which misses those that are misread.
    flawless = [max(1 - model.texts[n].damaged, 0.5) if n in model.texts else 1 for n in range(len(problem.kinds))]
    start = replace(
        start,
        namesakes=[share / (share + (1 - share) * seen) for share, seen in zip(start.namesakes, flawless, strict=True)],
    )
    return replace(model, rates=fellegi_sunter.learn(now.weights, model.rates, start, odds, partners, matched))


def _anchored(problem: Problem, model: Model, rows: Rows, keys: Keys, pairs: Pairs) -> tuple[Rates, _Expectation]:
    """The starting rates, and the links that the main column makes alone, from which the others' worth is learned.

    A useless column that was trusted at first would leave no links to find it out by. The main column is the first of
    names, unless another makes far more links.
    """
    options = []
    names: list[int | None] = [column for column, kind in enumerate(problem.kinds) if kind == "name"]
    for main in names or [model.rates.main]:
        start = starting_rates(problem.kinds, problem.frequencies, main, problem.within)
        alone = [
            m if main in (column, None) else _TRUST * m + (1 - _TRUST) * np.eye(len(m))[-1]
            for column, m in enumerate(start.partners)
        ]
        options.append(
            (start, _expect(problem, replace(model, rates=replace(start, partners=alone)), rows, keys, pairs, None))
        )
    links = np.array([(now.beliefs > _SURE).sum() for _, now in options])
    links[0] = 2 * links[0] + _FEW_LINKS
    return options[links.argmax()]


def _damaged_share(share: float, beliefs: Table, damaged: NDArray[np.bool_]) -> float:
    """The likeliest share of damaged links, given `beliefs` that were formed at this `share`.

    In clean tables, near misses are no commoner than chance would have them, and the share falls towards 0.
    """
    links = np.stack([(beliefs * ~damaged).sum(axis=1), (beliefs * damaged).sum(axis=1)])
    kinds = np.vstack([links, (1 - links.sum(axis=0)).clip(1e-9)])  # flawless, damaged and unmatched
    linked = links.sum()
    # Some tables have no damage at all, so the more links there are, the less is taken for granted.
    belief = _BELIEF_IN_DAMAGE / (1 + np.log1p(linked))
    prior, linked = np.array([belief * (1 - STARTING_DAMAGE), belief * STARTING_DAMAGE, 1]), linked + belief
    before = counts = np.array([(1 - share) * linked, share * linked, kinds[2].sum() + 1])
    for _ in range(30):
        parts = kinds * (counts / before)[:, None]
        parts /= parts.sum(axis=0)
        counts = prior + parts.sum(axis=1)
    counts[:2] -= parts[:2].max(axis=1)  # no link vouches for itself
    return float((counts[1] / counts[:2].sum()).clip(_LEAST_SHARE, 1 - _LEAST_SHARE))


def _taught(text: TextModel, column: int, now: _Expectation, *, fixed: bool) -> TextModel:
    """A column of text, having learned from the likely links that agree in it. A `fixed` channel stays as it is."""
    compared, best = now.weights.pairs.text(column), now.best
    shares = now.weights.levels[column] * now.weights.rates.partners[column]
    agreeing = now.beliefs * compared.filled * shares[..., 0] / shares.sum(axis=2)
    if not text.texts.within:  # where equal rows are one record, and no link
        share = _damaged_share(text.damaged, agreeing, compared.odds.damaged)
        # Near misses that only a mistaken share made likely must teach nothing, or the channel would bear them out.
        kept = np.where(compared.odds.damaged, min(share / text.damaged, 1), 1)
        text, agreeing = replace(text, damaged=share), agreeing * kept / (1 - agreeing * (1 - kept)).clip(1e-9)
    likely, ways = agreeing[best] > _LEARNED_FROM, compared.odds.spellings[best]
    if not fixed:
        # How many links are flawless is a rate of its own. So the channel learns what damage is like, if there is any.
        # A family's pattern, such as 東 for 西, would pass for a habit of the engine and vouch for the next relative.
        differ = likely & (compared.odds.damaged & ~compared.odds.reworded)[best]
        text = text.learning(now.rows[differ], now.claims.keys[best][differ], ways[differ], agreeing[best][differ])
    return replace(text, rates=learned_rates(ways[likely], agreeing[best][likely]))


def _short_list(claims: Claims) -> Keys:
    """The few candidates that could yet be learned from."""
    best = np.argsort(-claims.evidence, axis=1, kind="stable")[:, :_SHORT_LIST]
    evidence = np.take_along_axis(claims.evidence, best, 1)
    return np.where(evidence > evidence[:, :1] - _MARGIN, np.take_along_axis(claims.keys, best, 1), NONE)


def _draw_decoys(problem: Problem, model: Model, main: int, now: _Expectation) -> tuple[Rows, Keys] | None:
    """Linked rows, and their candidates but for the partner.

    A row with near misses is the less sure for them. So a flawless link need not be sure, or decoys would lack those.
    """
    sure = np.flatnonzero(
        now.beliefs[now.best] > np.where(now.weights.pairs.text(main).odds.damaged[now.best], _SURE, 0.5)
    )
    if not len(sure := sure[:: len(sure) // _DECOYS + 1]):
        return None
    keys = linker.propose(problem, model, problem.search(now.rows[sure], near=False), _SHORT_LIST)[0]
    return now.rows[sure], np.where(keys == now.claims.keys[now.best][sure, None], NONE, keys)


def _near_misses(weights: MatchWeights, main: int, text: TextModel) -> list[NearMisses]:
    """The damaged pairs, the ordinary ones and then the distinctive, as they seemed before any rate was learned.

    Judged by the rates, they would come and go from round to round, and the shifts with them.
    """
    odds, alone = weights.pairs.text(main).odds, len(weights.levels) == 1
    even = (
        weights.evidence() + np.log(weights.pairs.per_record[:, None]) - alone * np.log(text.damaged / STARTING_DAMAGE)
    )
    return [NearMisses(even - shift, odds.damaged & (odds.distinctive == n)) for n, shift in enumerate(text.shifts)]


def _shifts(
    problem: Problem, model: Model, main: int, now: _Expectation, decoys: tuple[Rows, Keys]
) -> tuple[float, ...]:
    text, found = model.texts[main], fellegi_sunter.weigh(linker.compare(problem, model, *decoys), model.rates)
    kinds = zip(_near_misses(now.weights, main, text), _near_misses(found, main, text), text.shifts, strict=True)
    covered = coverage(now.claims, now.beliefs)
    return tuple(decoy_shift(real, now.beliefs, covered, false, shift) for real, false, shift in kinds)


def fit(problem: Problem, start: Model, *, fixed: bool) -> Model:
    """The model that best explains the tables, on a fixed sample of the left records if they are many."""
    count = linker.FEW_ROWS // max(len(start.texts), 1)
    rows = np.sort(np.random.default_rng(0).permutation(len(problem.left))[:count])
    keys, nearest = linker.propose(problem, start, problem.search(rows, near=True), _LONG_LIST)
    model, first, several = linker.reading(start, rows, nearest), start.rates, len(problem.kinds) > 1
    prior = decoys = None
    with progress("Fitting", _ROUNDS, "round") as bar:
        for number in range(_ROUNDS):
            pairs = linker.compare(problem, model, rows, keys)
            if several and not number:
                first, now = _anchored(problem, model, rows, keys, pairs)
                model = _with_rates(problem, replace(model, rates=first), first, now)
            now, main = _expect(problem, model, rows, keys, pairs, prior), first.main
            texts = {column: _taught(text, column, now, fixed=fixed) for column, text in model.texts.items()}
            if main is not None and not problem.within:
                decoys = _draw_decoys(problem, model, main, now) if number == _DECOYS_FROM else decoys
                if decoys:
                    texts[main] = replace(texts[main], shifts=_shifts(problem, model, main, now, decoys))
            model = replace(_with_rates(problem, model, first, now) if several else model, texts=texts)
            keys, prior = merged([_short_list(now.claims), *(nearest.values() if several else ())]), now.prior
            bar.update()
    return model


def fit_pairs(text: TextModel, rows: Rows, keys: NDArray[np.integer]) -> TextModel:
    """With the channel that best explains links known to be right."""
    text = text.reading(rows, keys[:, None])
    for _ in range(_ROUNDS):
        ways, amounts = text.align(rows, keys).spellings, np.ones(len(rows))
        text = replace(text.learning(rows, keys, ways, amounts), rates=learned_rates(ways, amounts))
    return text
