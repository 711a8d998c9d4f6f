"""The likelihood behind the ratings: its top, and how far from the top a gap could plausibly lie. In logits."""

import math

import numpy as np

from harness.stats.samples import Array, Samples

_FEWEST_OPENINGS = 10  # to judge by them how far pairings that share an opening go together
_LEAST_SPREAD = 4.0  # in squared points: what a few surprises show
_LARGEST_ADVANTAGE = 12.0  # past this the likelihood has no top
_STRIDES = np.geomspace(
    1 / 8, 8, 25
)  # at which to try the likelihood, in multiples of the reach of a parabola


class Model:
    """The first seat's expected score is logistic(strength[first] - strength[second] + advantage)."""

    def __init__(self, games: Array, points: Array, grouped: Array, samples: Samples) -> None:
        self.games, self._points, self._grouped = games, points, grouped
        self.advantage_is_a_guess = False
        if not self._fit():
            # One seat won all that could tell, or nobody changed seats: add a draw between equals.
            self.advantage_is_a_guess = True
            self._fit()
        self._inverse = np.linalg.inv(self._curvature())
        self._covariances = self._sandwiches(samples) if games.any() else []

    def reach(
        self, contrast: Array, involved: list[int], copies: float, quantile: float
    ) -> tuple[float, float]:
        """How far below and above its estimate a contrast of the strengths may lie.

        It moves the fit until the likelihood has fallen enough, allowing for the spread that the samples
        show. Standard errors alone would not do: after a near sweep they are huge on the side that is sure.
        `copies` is how often a sample repeats.
        """
        direction = self._inverse[:, :-1] @ contrast
        assumed = float(contrast @ direction[:-1])  # the variance if games were independent and never drawn
        observed = max(float(contrast @ covariance @ contrast) for covariance in self._covariances)
        # Few surprises, or none, do not prove the samples steadier than independent games.
        independent = assumed * copies
        least_share = min(1.0, _LEAST_SPREAD * independent * 2 / float(contrast @ contrast))
        observed = max(observed, least_share * independent)
        direction /= assumed

        # The fall is exact for the games of those involved. The others move little, so a parabola serves.
        theirs = np.zeros(self.games.shape, bool)
        theirs[involved] = theirs[:, involved] = True
        first, second = np.nonzero(theirs & (self.games > 0))
        games = np.append(self.games[first, second], self.advantage_is_a_guess)
        logits = np.append(self.strength[first] - self.strength[second], 0) + self.advantage
        slopes = np.append(direction[first] - direction[second], 0) + direction[-1]
        expected = logistic(logits)
        curvature_elsewhere = max(0.0, 1 / assumed - float(games * expected * (1 - expected) @ slopes**2))

        distances = quantile * math.sqrt(observed) * _STRIDES
        reaches = []
        for sign in (-1, 1):
            shifts = np.outer(sign * distances, slopes)
            falls = np.logaddexp(0, logits + shifts) - np.logaddexp(0, logits) - expected * shifts
            deviance = 2 * falls @ games + curvature_elsewhere * distances**2
            reaches.append(float(np.interp(quantile, np.sqrt(deviance * assumed / observed), distances)))
        return reaches[0], reaches[1]

    def _sandwiches(self, samples: Samples) -> list[Array]:
        """Sandwich estimates for the strengths: by sample and, where pairings share them, by opening."""
        games, count = samples.games, samples.entrants
        first, second = games["first"], games["second"]
        surprise = (games["half_points"] / 2 - self._expected()[first, second]) * self._grouped[first, second]
        for_lower = samples.totals(np.where(first < second, surprise, -surprise))
        for_first_seat = samples.totals(surprise)

        prior = 0.25 * self.advantage_is_a_guess
        spreads = [
            _bordered(
                samples.by_pairing(for_lower**2),
                samples.by_pairing(for_lower * for_first_seat),
                float(for_first_seat @ for_first_seat) + prior,
            )
        ]
        if count > 2:
            spreads += _spread_by_opening(games, surprise, count)
        return [(self._inverse @ spread @ self._inverse)[:-1, :-1] for spread in spreads]

    def _fit(self) -> bool:
        """Newton's method. False if the games do not settle the advantage."""
        self.strength, self.advantage = np.zeros(len(self.games)), 0.0
        for _ in range(300):
            surprise = self._points - self.games * self._expected()
            pull = (0.5 - float(logistic(self.advantage))) * self.advantage_is_a_guess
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
        return logistic(self.strength[:, None] - self.strength + self.advantage)

    def _curvature(self) -> Array:
        expected, even = self._expected(), float(logistic(self.advantage))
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


def logistic(logits: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2))
