"""Maximum-likelihood Elo with a first-seat advantage, its intervals, and who is shown to be behind."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from harness.stats.elo import (
    ELO_PER_LOGIT,
    FEWEST_SAMPLES,
    TAIL,
    Estimate,
    elo_of,
    sweep_bound,
    t_quantile,
)
from harness.stats.head_to_head import HeadToHead
from harness.stats.model import Model, logistic
from harness.stats.samples import Array, Samples
from harness.stats.variance import Variance

# Of calling anyone best or behind among equals. Under 5%, as scores are discrete and variances estimated.
RISK = 0.03
# A run that stops once a lead is clear stops on luck, so its 95% intervals need a smaller tail.
EARLY_STOP_TAIL = 0.021


class Ratings:
    """Gaps are finite only within a *group*: entrants joined by chains of scoring against each other.

    `tail` is the chance that an interval leaves on each side.
    """

    def __init__(self, samples: Samples, anchor: int | None = None, tail: float = TAIL) -> None:
        self._samples, self._tail = samples, tail
        self._count = count = samples.entrants
        self._games = games = samples.outcomes.sum(axis=2).astype(float)
        points = samples.outcomes @ np.array([0, 0.5, 1])
        scored = points + (games - points).T
        self._reaches = closure(scored > 0)
        self._grouped = self._reaches & self._reaches.T
        self._played = (games + games.T).sum(axis=1)
        self._share = scored.sum(axis=1) / np.maximum(self._played, 1)

        self._model = model = Model(games, points, self._grouped)
        self._strength, self._advantage = model.strength, model.advantage
        self.first_seat_advantage = None if model.advantage_is_a_guess else model.advantage * ELO_PER_LOGIT

        self.variance = Variance(samples, model)

        self.anchor = anchor if anchor is not None and self._played[anchor] else None
        sizes = self._grouped.sum(axis=1)
        centre = (
            max(range(count), key=lambda n: (sizes[n], self._share[n]))
            if self.anchor is None
            else self.anchor
        )
        has_zero = self.anchor is not None or sizes[centre] > 1
        self.rated: list[int] = np.flatnonzero(self._grouped[centre]).tolist() if has_zero else []
        self._zero = np.zeros(count)  # the weights of the mean that is called 0
        self._zero[self.rated if self.anchor is None else self.anchor] = 1
        self._zero /= max(self._zero.sum(), 1)

    @cached_property
    def head_to_head(self) -> HeadToHead:
        return HeadToHead(self._samples, self._model, self.variance)

    def ranking(self) -> list[int]:
        """Best first."""
        return [entrant for place in self.places() for entrant in place]

    def places(self) -> list[list[int]]:
        """The same, with those that are exactly level together."""
        below = self._reaches.sum(axis=1) - self._reaches.sum(axis=0)
        group_share = self._grouped @ self._share / self._grouped.sum(axis=1)
        keys = (-np.round([self._played > 0, below, group_share, self._strength, self._share], 9)).T.tolist()
        ranked = sorted(range(self._count), key=keys.__getitem__)
        return [list(level) for _, level in groupby(ranked, keys.__getitem__)]

    def estimate(self, entrant: int) -> Estimate:
        if entrant == self.anchor:
            return Estimate(0.0)
        if entrant not in self.rated:
            return self._bound(entrant)
        contrast = -self._zero
        contrast[entrant] += 1
        return self._interval(
            contrast, [entrant] if self.anchor is None else [entrant, self.anchor], self._tail
        )

    def gap(self, one: int, other: int, tail: float | None = None) -> Estimate:
        """How far `one` is ahead."""
        if not self._grouped[one, other]:
            return Estimate()
        contrast = np.zeros(self._count)
        contrast[[one, other]] = 1, -1
        return self._interval(contrast, [one, other], tail or self._tail)

    def elo_per_point(self, one: int, other: int) -> Array:
        """How far each rating would move if `one` had taken one more point from `other`."""
        moves = self._model.inverse[:-1, one] - self._model.inverse[:-1, other]
        return np.asarray((moves - self._zero @ moves) * ELO_PER_LOGIT)

    def contenders(self, among: Sequence[int] | None = None, risk: float = RISK) -> list[int]:
        """Those, best first, that are not shown to be behind the first of them."""
        leader, *others = (n for n in self.ranking() if among is None or n in among)
        # Beating every rival is one claim: an intersection-union test, two-sided as either could have led.
        outclassed = self._outclassed(leader, risk / 2)
        if all(self._is_behind(other, leader, outclassed, risk / 2) for other in others):
            return [leader]
        # Ruling out some is many, and anyone could have led: a step-down Bonferroni test over all ordered pairs.
        while rivals := len(others):
            outclassed = self._outclassed(leader, risk / 2 / rivals)
            tail = risk / (rivals + 1) / rivals
            others = [n for n in others if not self._is_behind(n, leader, outclassed, tail, others)]
            if len(others) == rivals:
                break
        return [leader, *others]

    def _is_behind(
        self, other: int, leader: int, outclassed: Array, tail: float, rivals: Sequence[int] = ()
    ) -> bool:
        if outclassed[other]:
            return True
        if (self.gap(leader, other, tail).low or 0) <= 0:
            return False
        return self._count == 2 or not self.head_to_head.objects(other, leader, tail, rivals)

    def _outclassed(self, leader: int, tail: float) -> Array:
        """Who lies below the leader by a chain of sweeps, each too long for a sign test to call it luck."""
        sweeps = self.variance.clusters * (self._reaches & ~self._grouped)
        below = self._grouped[leader] & (self._strength <= self._strength[leader] + 1e-9)
        while True:
            longest = sweeps[below].max(axis=0)
            swept = np.flatnonzero((longest > math.log(tail, 0.5)) & ~below)
            if not len(swept):
                return np.asarray(below & ~self._grouped[leader])
            below[swept] = True
            # One that did not meet the sweeper, as in a gauntlet, may be as far above the swept.
            for victim in swept.tolist():
                least_lead = elo_of(sweep_bound(longest[victim], tail)) or 0
                for other in np.flatnonzero(self._grouped[victim] & ~below).tolist():
                    most = self.gap(other, victim, tail).high
                    below[other] = most is not None and most < least_lead

    def _interval(self, contrast: Array, involved: list[int], tail: float) -> Estimate:
        elo = float(contrast @ self._strength) * ELO_PER_LOGIT
        variance, clusters = self.variance.of(contrast)
        if clusters < FEWEST_SAMPLES - 1e-9:
            return Estimate(elo)
        below, above = self._model.reach(contrast, involved, variance, t_quantile(tail, clusters - 1))
        return Estimate(elo, elo - below * ELO_PER_LOGIT, elo + above * ELO_PER_LOGIT)

    def _bound(self, entrant: int) -> Estimate:
        """For an entrant that won, or lost, every game against the rated ones (or everyone, if none is)."""
        clusters = self.variance.clusters[entrant]
        rivals = [n for n in self.rated or range(self._count) if clusters[n]]
        samples = clusters[rivals].max(initial=0)
        won, lost = self._reaches[entrant, rivals].all(), self._reaches[rivals, entrant].all()
        if samples < FEWEST_SAMPLES or won == lost:
            return Estimate()
        score = sweep_bound(samples) if won else 1 - sweep_bound(samples)
        level = self._strength[rivals] - self._zero @ self._strength
        hurdles = np.concatenate([level - self._advantage, level + self._advantage])
        weights = np.concatenate([self._games[entrant, rivals], self._games[rivals, entrant]])
        low, high = -40.0, 40.0
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (
                (middle, high)
                if np.average(logistic(middle - hurdles), weights=weights) < score
                else (low, middle)
            )
        bound = low * ELO_PER_LOGIT * (1 if self.rated else 1 - 1 / self._count)
        return Estimate(low=bound) if won else Estimate(high=bound)


def closure(edges: Array) -> Array:
    """Who can be reached from whom along these edges."""
    reach = edges | np.eye(len(edges), dtype=bool)
    while not np.array_equal(further := (reach.astype(np.float32) @ reach.astype(np.float32)) > 0, reach):
        reach = further
    return reach
