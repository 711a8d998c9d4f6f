"""Maximum-likelihood Elo with a first-seat advantage, and intervals that take a round as one sample."""

import math

import numpy as np

from harness.stats.elo import (
    ELO_PER_LOGIT,
    FEWEST_SAMPLES,
    TAIL,
    Estimate,
    sweep_bound,
    t_quantile,
)
from harness.stats.model import Model, logistic
from harness.stats.samples import Array, Samples


class Ratings:
    """Gaps are finite only within a *group*: entrants joined by chains of scoring against each other."""

    def __init__(self, samples: Samples, anchor: int | None = None) -> None:
        self._count = count = samples.entrants
        self._games = games = samples.outcomes.sum(axis=2).astype(float)
        points = samples.outcomes @ np.array([0, 0.5, 1])
        scored = points + (games - points).T
        self._reaches = _closure(scored > 0)
        self._grouped = self._reaches & self._reaches.T
        self._played = (games + games.T).sum(axis=1)
        self._share = scored.sum(axis=1) / np.maximum(self._played, 1)

        self._model = model = Model(games * self._grouped, points * self._grouped, self._grouped, samples)
        self._strength, self._advantage = model.strength, model.advantage
        self.first_seat_advantage = None if model.advantage_is_a_guess else model.advantage * ELO_PER_LOGIT

        distinct, copies = samples.by_pairing(), samples.by_pairing(samples.copies)
        squares = samples.by_pairing(samples.copies.astype(float) ** 2)
        self._distinct = distinct + distinct.T
        within = [((sums + sums.T) * self._grouped).sum(axis=1) for sums in (copies, squares)]
        self._copies = np.maximum(within[1], 1) / np.maximum(within[0], 1)
        self._effective_samples = within[0] / self._copies  # Kish's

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

    def ranking(self) -> list[int]:
        """Best first."""
        below = self._reaches.sum(axis=1) - self._reaches.sum(axis=0)
        group_share = self._grouped @ self._share / self._grouped.sum(axis=1)
        keys = np.round([self._played > 0, below, group_share, self._strength, self._share], 9)
        return sorted(range(self._count), key=lambda n: tuple(-keys[:, n]))

    def estimate(self, entrant: int) -> Estimate:
        if entrant == self.anchor:
            return Estimate(0.0)
        if entrant not in self.rated:
            return self._bound(entrant)
        contrast = -self._zero
        contrast[entrant] += 1
        return self._interval(contrast, [entrant] if self.anchor is None else [entrant, self.anchor], TAIL)

    def gap(self, one: int, other: int, tail: float = TAIL) -> Estimate:
        """How far `one` is ahead."""
        if not self._grouped[one, other]:
            return Estimate()
        contrast = np.zeros(self._count)
        contrast[[one, other]] = 1, -1
        return self._interval(contrast, [one, other], tail)

    def clearly_behind(self, leader: int, tail: float = TAIL) -> list[int]:
        """The entrants that would trail the leader so far by luck with a chance under `tail`."""
        groups = self._grouped.astype(float)
        between_groups = groups @ self._distinct @ groups
        swept = self._reaches & ~self._grouped & (between_groups >= math.log(tail) / math.log(0.5))
        outclassed = _closure(swept)[leader] & ~self._grouped[leader]
        return [
            other
            for other in range(self._count)
            if other != leader and (outclassed[other] or (self.gap(leader, other, tail).low or 0) > 0)
        ]

    def _interval(self, contrast: Array, involved: list[int], tail: float) -> Estimate:
        elo = float(contrast @ self._strength) * ELO_PER_LOGIT
        samples = float(self._effective_samples[involved].min())
        if samples < FEWEST_SAMPLES - 1e-9:
            return Estimate(elo)
        below, above = self._model.reach(
            contrast, involved, float(self._copies[involved].min()), t_quantile(tail, samples - 1)
        )
        return Estimate(elo, elo - below * ELO_PER_LOGIT, elo + above * ELO_PER_LOGIT)

    def _bound(self, entrant: int) -> Estimate:
        """For an entrant that won, or lost, every game against the rated ones (or everyone, if none is)."""
        rivals = [n for n in self.rated or range(self._count) if self._distinct[entrant, n]]
        samples = self._distinct[entrant, rivals].sum()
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


def _closure(edges: Array) -> Array:
    reach = edges | np.eye(len(edges), dtype=bool)
    while not np.array_equal(further := (reach.astype(np.float32) @ reach.astype(np.float32)) > 0, reach):
        reach = further
    return reach
