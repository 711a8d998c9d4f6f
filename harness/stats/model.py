"""The Bradley-Terry model with a first-seat advantage: its maximum likelihood and profile intervals, in logits."""

import math

import numpy as np

from harness.stats.samples import Array

_LARGEST_ADVANTAGE = 12.0  # past this the likelihood has no top
# At which to try the likelihood, in multiples of the reach of a parabola.
_STRIDES = np.geomspace(1 / 8, 8, 25)


class Model:
    """The first seat's expected score is logistic(strength[first] - strength[second] + advantage).

    `inverse` is the inverse Fisher information, over the strengths and then the advantage.
    """

    def __init__(self, games: Array, points: Array, grouped: Array) -> None:
        self.games, self.points, self.grouped = games * grouped, points * grouped, grouped
        self.advantage_is_a_guess = False
        if not self._fit():
            # One seat won all that could tell, or nobody changed seats: add a draw between equals.
            self.advantage_is_a_guess = True
            self._fit()
        self.inverse = np.linalg.inv(self._curvature())

    def expected(self) -> Array:
        return logistic(self.strength[:, None] - self.strength + self.advantage)

    def reach(
        self, contrast: Array, involved: list[int], variance: float, quantile: float
    ) -> tuple[float, float]:
        """How far below and above its estimate a contrast of the strengths may lie.

        It moves the fit until deviance * assumed variance / `variance` = quantile ** 2. Standard errors
        alone would not do: after a near sweep they are huge on the side that is sure.
        """
        direction = self.inverse[:, :-1] @ contrast
        assumed = float(contrast @ direction[:-1])  # the variance if games were independent and never drawn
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

        distances = quantile * math.sqrt(variance) * _STRIDES
        reaches = []
        for sign in (-1, 1):
            shifts = np.outer(sign * distances, slopes)
            falls = np.logaddexp(0, logits + shifts) - np.logaddexp(0, logits) - expected * shifts
            deviance = 2 * falls @ games + curvature_elsewhere * distances**2
            reaches.append(float(np.interp(quantile, np.sqrt(deviance * assumed / variance), distances)))
        return reaches[0], reaches[1]

    def _fit(self) -> bool:
        """Newton's method. False if the games do not settle the advantage."""
        self.strength, self.advantage = np.zeros(len(self.games)), 0.0
        for _ in range(300):
            surprise = self.points - self.games * self.expected()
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

    def _curvature(self) -> Array:
        expected, even = self.expected(), float(logistic(self.advantage))
        weights = self.games * expected * (1 - expected)
        curvature = bordered(weights, weights, weights.sum() + even * (1 - even) * self.advantage_is_a_guess)
        curvature[:-1, :-1] += self.grouped  # holds each group's mean at 0
        return curvature


def rough_strengths(outcomes: Array) -> Array:
    """Finite whatever the results, as every entrant is given a draw, shared among all the others."""
    prior = (1 - np.eye(len(outcomes))) / (2 * len(outcomes))
    games, points = outcomes.sum(axis=2) + prior, outcomes @ np.array([0, 0.5, 1]) + prior / 2
    return Model(games, points, np.ones(games.shape, bool)).strength


def bordered(between: Array, with_seat: Array, seat: float) -> Array:
    """A matrix over the strengths and then the advantage, from sums for each ordered pair of entrants."""
    both_ways = between + between.T
    border = with_seat.sum(axis=1) - with_seat.sum(axis=0)
    return np.block(
        [[np.diag(both_ways.sum(axis=1)) - both_ways, border[:, None]], [border, np.array([seat])]]
    )


def logistic(logits: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2))
