"""Cluster-robust (sandwich) variances of the ratings: inverse @ sum(score @ score.T over clusters) @ inverse.

Pairings share a round's seed and opening, so an entrant that is lucky in a round is lucky against everyone.
The clusters are therefore whole rounds, or whole openings where those repeat and are seen to matter.
"""

from typing import NamedTuple

import numpy as np

from harness.stats.anova import MOST_UNANIMOUS_BY_LUCK, OPENING_TEST_LEVEL, Anova
from harness.stats.elo import FEWEST_SAMPLES
from harness.stats.model import Model, bordered
from harness.stats.samples import Array, Samples

_LEAST_SPREAD = 4.0  # in squared points: what a few surprises show
_MOST_CELLS = 2_000_000  # in a table of clusters by entrants
_LONE_ENTRANT_LEVEL = 0.01  # shared by the tests of whether openings matter to one entrant alone


class _Meetings(NamedTuple):
    """For each meeting, its entrants and what the lower and the first seat scored beyond the model."""

    lower: Array
    higher: Array
    for_lower: Array
    for_first_seat: Array

    def sums(self, cluster: Array, clusters: int, count: int) -> Array:
        """The score of each cluster: a row over the strengths and then the advantage."""
        row, size = cluster * (count + 1), clusters * (count + 1)
        sums = np.bincount(row + self.lower, self.for_lower, size)
        sums -= np.bincount(row + self.higher, self.for_lower, size)
        sums += np.bincount(row + count, self.for_first_seat, size)
        return sums.reshape(clusters, count + 1)


class Variance:
    """`clusters` and `copies` are matrices: for each pairing, how many it has, and how often a sample repeats."""

    def __init__(self, samples: Samples, model: Model) -> None:
        self._model, self._count = model, samples.entrants
        self.clusters = _both_ways(samples.by_pairing())
        self.copies = np.maximum(_both_ways(samples.by_pairing(samples.copies.astype(float) ** 2)), 1)
        self.copies /= np.maximum(_both_ways(samples.by_pairing(samples.copies)), 1)
        self.is_by_opening = samples.is_deterministic
        self.opening_effect = 1.0
        self._by_cluster: Array | None = None
        self._pooled_effect = 1.0
        if len(samples.games):
            self._estimate(samples)
        if self.is_by_opening:
            self.clusters = _both_ways(samples.openings)
        self._seatings = np.nonzero(model.games)
        self._weights = (model.games * model.expected() * (1 - model.expected()))[self._seatings]
        self._copies = self.copies[self._seatings]
        self._sizes, self._size_of = np.unique(self.clusters[self._seatings], return_inverse=True)
        self._is_balanced = len(self._sizes) == 1 and np.ptp(self._copies) == 0

    def of(self, contrast: Array) -> tuple[float, float]:
        """The variance of a contrast of the strengths, and how many clusters it rests on."""
        direction = self._model.inverse[:, :-1] @ contrast
        assumed = float(contrast @ direction[:-1])
        clusters, copies = self._evidence(direction)
        variance = float(contrast @ self._by_sample @ contrast) * self._pooled_effect
        if self._by_cluster is None and clusters > 1:
            variance *= clusters / (clusters - 1)
        if self._by_cluster is not None and clusters > 1:
            variance = max(
                variance, float(contrast @ self._by_cluster @ contrast) * clusters / (clusters - 1)
            )
        if not self.is_by_opening:
            variance *= self.opening_effect
        # Few surprises, or none, do not prove the samples steadier than independent games.
        independent = assumed * copies
        least_share = min(1.0, _LEAST_SPREAD * independent * 2 / float(contrast @ contrast))
        return max(variance, least_share * independent), clusters

    def _evidence(self, direction: Array) -> tuple[float, float]:
        """Kish's effective number of clusters, and the mean copies, weighing pairings by their share of the variance.

        A shorter pairing is taken to have played the first of a longer one's clusters.
        """
        if self._is_balanced:
            return float(self._sizes[0]), float(self._copies[0])
        first, second = self._seatings
        shares = self._weights * (direction[first] - direction[second] + direction[-1]) ** 2
        if (total := float(shares @ self._copies)) <= 0:
            return 0.0, 1.0
        by_size = np.bincount(self._size_of, shares * self._copies) / total
        overlap = by_size * (2 * np.cumsum(by_size) - by_size)
        return 1 / float(overlap @ (1 / self._sizes)), total / float(shares.sum())

    def _estimate(self, samples: Samples) -> None:
        games, count, model = samples.games, self._count, self._model
        first, second = games["first"], games["second"]
        surprise = (games["half_points"] / 2 - model.expected()[first, second]) * model.grouped[first, second]
        seated = first[samples.meeting_games], second[samples.meeting_games]
        meetings = _Meetings(
            np.minimum(*seated),
            np.maximum(*seated),
            samples.by_meeting(np.where(first < second, surprise, -surprise)),
            samples.by_meeting(surprise),
        )
        for_lower, for_first_seat = (
            samples.totals(meetings.for_lower),
            samples.totals(meetings.for_first_seat),
        )
        self._by_sample = self._sandwich(
            bordered(
                samples.by_pairing(for_lower**2),
                samples.by_pairing(for_lower * for_first_seat),
                float(for_first_seat @ for_first_seat) + 0.25 * model.advantage_is_a_guess,
            )
        )

        cluster = (
            np.arange(len(meetings.lower)) if count == 2 else _numbered(games["round"][samples.meeting_games])
        )
        if not self.is_by_opening and (samples.by_pairing(samples.copies) > samples.openings).any():
            opening = _numbered(games["opening"][samples.meeting_games])
            self._test_openings(meetings, cluster, opening)
        if self.is_by_opening:
            cluster = _numbered(games["opening"][samples.meeting_games])
        elif count == 2:
            return  # a round is a sample
        clusters = min(int(cluster.max()) + 1, _MOST_CELLS // count)
        sums = meetings.sums(cluster % clusters, clusters, count)  # clusters that are merged stay independent
        self._by_cluster = self._sandwich(sums.T @ sums)
        # One entrant's few clusters may look steady by luck; the whole field's do not.
        own, clustered = np.diag(self._by_sample), np.diag(self._by_cluster)
        if (telling := own > 1e-12).any():
            effect = float(np.mean(clustered[telling] / own[telling])) * clusters / max(1, clusters - 1)
            self._pooled_effect = max(1.0, effect)

    def _test_openings(self, meetings: _Meetings, rounds: Array, opening: Array) -> None:
        """An F test of each entrant's surprises by opening, and one of them all."""
        count, openings = self._count, int(opening.max()) + 1
        if openings == 1:
            return
        if not (kept := rounds < _MOST_CELLS // count).all():
            meetings, rounds, opening = (
                _Meetings(*(part[kept] for part in meetings)),
                rounds[kept],
                opening[kept],
            )
        opening_of = np.zeros(rounds.max() + 1, int)
        opening_of[rounds] = opening
        surprises = meetings.sums(rounds, len(opening_of), count)
        played = np.zeros((len(opening_of), count), bool)
        played[rounds, meetings.lower] = played[rounds, meetings.higher] = True
        each = [
            _anova(surprises[played[:, entrant], entrant], opening_of[played[:, entrant]])
            for entrant in range(count)
            if np.abs(surprises[:, entrant]).max() > 1e-6
        ]
        if len(each) < 2:
            self.is_by_opening = openings <= MOST_UNANIMOUS_BY_LUCK
            return
        # The entrants' surprises sum to 0, so one of them says nothing new.
        pooled = Anova(*(np.sum(each, axis=0) * (1 - 1 / len(each))).tolist())
        self.is_by_opening = pooled.p_value < OPENING_TEST_LEVEL or any(
            one.p_value < _LONE_ENTRANT_LEVEL / count for one in each
        )
        if self.is_by_opening or openings >= FEWEST_SAMPLES:
            self.opening_effect = pooled.design_effect

    def _sandwich(self, scores: Array) -> Array:
        covariance: Array = (self._model.inverse @ scores @ self._model.inverse)[:-1, :-1]
        return covariance


def _anova(values: Array, opening: Array) -> Anova:
    """In units of the values' variance, so that entrants weigh alike in a sum."""
    values = values - values.mean()
    sizes = np.bincount(opening)
    sums, sizes = np.bincount(opening, values)[sizes > 0], sizes[sizes > 0]
    share = float(sums**2 @ (1 / sizes)) / max(float(values @ values), 1e-12)
    freedom = len(values) - 1
    return Anova(share * freedom, len(sizes) - 1, (1 - share) * freedom, len(values) - len(sizes))


def _numbered(hashes: Array) -> Array:
    return np.unique(hashes, return_inverse=True)[1]


def _both_ways(upper: Array) -> Array:
    matrix: Array = upper + upper.T
    return matrix
