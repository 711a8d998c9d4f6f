"""Maximum-likelihood Elo with a first-seat advantage, and intervals that take a round as one sample."""

import math

import numpy as np

from harness.stats.elo import (
    ELO_PER_LOGIT,
    FEWEST_SAMPLES,
    LEAST_SPREAD,
    TAIL,
    Estimate,
    sweep_bound,
    t_quantile,
)
from harness.stats.samples import Array, Samples

_FEWEST_OPENINGS = 10  # to judge by them how far pairings that share an opening go together
_LARGEST_ADVANTAGE = 12.0  # logits; past this the likelihood has no top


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

        model = _Model(games * self._grouped, points * self._grouped, self._grouped)
        self._strength, self._advantage = model.strength, model.advantage
        self.first_seat_advantage = None if model.advantage_is_a_guess else model.advantage * ELO_PER_LOGIT
        self._covariances = model.covariances(samples) if model.games.any() else []

        distinct, copies = samples.by_pairing(), samples.by_pairing(samples.copies)
        squares = samples.by_pairing(samples.copies.astype(float) ** 2)
        self._distinct = distinct + distinct.T
        within = [((sums + sums.T) * self._grouped).sum(axis=1) for sums in (copies, squares)]
        self._effective_samples = within[0] ** 2 / np.maximum(within[1], 1)  # Kish's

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
        variance = max(float(contrast @ covariance @ contrast) for covariance in self._covariances)
        reach = t_quantile(tail, samples - 1) * math.sqrt(variance) * ELO_PER_LOGIT
        return Estimate(elo, elo - reach, elo + reach)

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
                if np.average(_logistic(middle - hurdles), weights=weights) < score
                else (low, middle)
            )
        bound = low * ELO_PER_LOGIT * (1 if self.rated else 1 - 1 / self._count)
        return Estimate(low=bound) if won else Estimate(high=bound)


class _Model:
    """The first seat's expected score is logistic(strength[first] - strength[second] + advantage)."""

    def __init__(self, games: Array, points: Array, grouped: Array) -> None:
        self.games, self._points, self._grouped = games, points, grouped
        self.advantage_is_a_guess = False
        if not self._fit():
            # One seat won all that could tell, or nobody changed seats: add a draw between equals.
            self.advantage_is_a_guess = True
            self._fit()

    def covariances(self, samples: Samples) -> list[Array]:
        """Sandwich estimates for the strengths: by sample and, where pairings share them, by opening."""
        games, count = samples.games, samples.entrants
        first, second = games["first"], games["second"]
        surprise = (games["half_points"] / 2 - self._expected()[first, second]) * self._grouped[first, second]
        for_lower = samples.totals(np.where(first < second, surprise, -surprise))
        for_first_seat = samples.totals(surprise)

        squared_copies = samples.by_pairing(samples.copies.astype(float) ** 2) * self._grouped
        busiest = (samples.by_pairing() + samples.by_pairing().T).sum(axis=1)
        least = LEAST_SPREAD * squared_copies / np.maximum(np.minimum.outer(busiest, busiest), 1)
        prior = 0.25 * self.advantage_is_a_guess
        spreads = [
            _bordered(
                np.maximum(samples.by_pairing(for_lower**2), least),
                samples.by_pairing(for_lower * for_first_seat),
                float(for_first_seat @ for_first_seat) + prior,
            )
        ]
        if count > 2:
            spreads += _spread_by_opening(games, surprise, count)
        inverse = np.linalg.inv(self._curvature())
        return [(inverse @ spread @ inverse)[:-1, :-1] for spread in spreads]

    def _fit(self) -> bool:
        """Newton's method. False if the games do not settle the advantage."""
        self.strength, self.advantage = np.zeros(len(self.games)), 0.0
        for _ in range(300):
            surprise = self._points - self.games * self._expected()
            pull = (0.5 - float(_logistic(self.advantage))) * self.advantage_is_a_guess
            gradient = np.append(surprise.sum(axis=1) - surprise.sum(axis=0), surprise.sum() + pull)
            curvature = self._curvature()
            try:
                if np.linalg.cholesky(curvature)[-1, -1] < 1e-4 or abs(self.advantage) > _LARGEST_ADVANTAGE:
                    return False
            except np.linalg.LinAlgError:
                return False
            step = np.linalg.solve(curvature, gradient)
            longest = np.abs(step).max()
            step /= max(1.0, longest)
            self.strength += step[:-1]
            self.advantage += float(step[-1])
            if longest < 1e-9:
                break
        return True

    def _expected(self) -> Array:
        return _logistic(self.strength[:, None] - self.strength + self.advantage)

    def _curvature(self) -> Array:
        expected, even = self._expected(), float(_logistic(self.advantage))
        weights = self.games * expected * (1 - expected)
        curvature = _bordered(weights, weights, weights.sum() + even * (1 - even) * self.advantage_is_a_guess)
        curvature[:-1, :-1] += self._grouped  # holds each group's mean at 0
        return curvature


def _spread_by_opening(games: Array, surprise: Array, count: int) -> list[Array]:
    """An engine that mishandles an opening does so against everyone, which rounds taken alone would miss."""
    rounds, index = np.unique(games["round"], return_inverse=True)
    if len(rounds) < _FEWEST_OPENINGS or len(rounds) * count > 20 * len(games):
        return []
    sums = np.zeros((len(rounds), count + 1))
    np.add.at(sums, (index, games["first"]), surprise)
    np.add.at(sums, (index, games["second"]), -surprise)
    sums[:, -1] = np.bincount(index, surprise)
    return [sums.T @ sums * len(rounds) / (len(rounds) - 1)]


def _bordered(between: Array, with_seat: Array, seat: float) -> Array:
    """A matrix over the strengths and then the advantage, from sums for each ordered pair of entrants."""
    both_ways = between + between.T
    border = with_seat.sum(axis=1) - with_seat.sum(axis=0)
    return np.block(
        [[np.diag(both_ways.sum(axis=1)) - both_ways, border[:, None]], [border, np.array([seat])]]
    )


def _closure(edges: Array) -> Array:
    reach = edges | np.eye(len(edges), dtype=bool)
    while not np.array_equal(further := (reach.astype(np.float32) @ reach.astype(np.float32)) > 0, reach):
        reach = further
    return reach


def _logistic(logits: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2))
