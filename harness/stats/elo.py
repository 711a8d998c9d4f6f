"""The Elo scale, and the Elo of one pairing from its rounds."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

ELO_PER_LOGIT = 400 / math.log(10)
# A round is two games, so its standard deviation is that of one game over √2.
NORMALIZED_ELO_PER_DEVIATION = 2 * ELO_PER_LOGIT / math.sqrt(2)
TAIL = 0.025  # on each side of a 95% interval
FEWEST_SAMPLES = 5  # for an interval
MANY_ROUNDS = 50  # from which the normal approximation serves
ROUND_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Rounds that all end alike show no spread, yet prove none. So squared surprises, in points, sum to at least this.
LEAST_SPREAD = 2.0


class Estimate(NamedTuple):
    """An Elo with its 95% interval. None stands where there is no finite figure."""

    elo: float | None = None
    low: float | None = None
    high: float | None = None


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float | None:
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if 1e-12 < score < 1 - 1e-12 else None


def sweep_bound(samples: float, tail: float = TAIL) -> float:
    """The least expected score that could plausibly win this many samples out of as many."""
    return float(tail ** (1 / samples))


def t_quantile(tail: float, freedom: Any) -> Any:
    """Student's t by its Cornish-Fisher series; close from four degrees of freedom up. Takes an array too."""
    z = -NormalDist().inv_cdf(tail)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def mean_score(counts: Sequence[int]) -> float:
    """`counts` holds the rounds in which one side took 0, ½, 1, 1½ and 2 points; it is not all zeros."""
    return sum(count * score for count, score in zip(counts, ROUND_SCORES, strict=True)) / sum(counts)


def score_variance(counts: Sequence[int]) -> float:
    """Of one round's score, which is half its points. `counts` is not all zeros."""
    mean = mean_score(counts)
    squares = sum(count * (score - mean) ** 2 for count, score in zip(counts, ROUND_SCORES, strict=True))
    return max(squares, LEAST_SPREAD / 4) / sum(counts)


def normalized_elo(counts: Sequence[int]) -> float:
    """The lead over an even score, in standard deviations, scaled to equal a small Elo where no game is drawn."""
    return NORMALIZED_ELO_PER_DEVIATION * (mean_score(counts) - 0.5) / math.sqrt(score_variance(counts))


def logistic_elo(normalized: float, counts: Sequence[int]) -> float:
    """What a normalized Elo, of under 245 in size, comes to among rounds that vary as these do."""
    score = 0.5 + normalized / NORMALIZED_ELO_PER_DEVIATION * math.sqrt(min(score_variance(counts), 0.25))
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def pentanomial_estimate(
    counts: Sequence[int], design_effect: float = 1.0, clusters: int | None = None, tail: float = TAIL
) -> Estimate:
    """If the rounds fall into `clusters`, those are the samples. `design_effect` multiplies the variance."""
    rounds = sum(counts)
    if not rounds:
        return Estimate()
    mean, samples = mean_score(counts), clusters or rounds
    if samples < FEWEST_SAMPLES:
        return Estimate(elo_of(mean))
    if counts[-1] == rounds:
        return Estimate(low=elo_of(sweep_bound(samples, tail)))
    if counts[0] == rounds:
        return Estimate(high=elo_of(1 - sweep_bound(samples, tail)))
    variance = score_variance(counts) * design_effect / rounds
    if samples >= MANY_ROUNDS:
        centre, reach = mean, -NormalDist().inv_cdf(tail) * math.sqrt(variance)
    else:
        # Wilson's score interval: (mean - p)² = weight * p * (1 - p).
        weight = t_quantile(tail, samples - 1) ** 2 * variance / (mean * (1 - mean))
        centre = (mean + weight / 2) / (1 + weight)
        reach = math.sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    return Estimate(elo_of(mean), elo_of(centre - reach), elo_of(centre + reach))


def likelihood_of_superiority(estimate_at: Callable[[float], Estimate]) -> float | None:
    """The one-sided confidence that the Elo is above 0, given the interval that leaves out each tail.

    It is read off the widest interval that excludes 0, so it passes 97.5% just when the 95% one lies above 0.
    """
    if estimate_at(TAIL)[1:] == (None, None):
        return None
    likelihood, too_small, enough = 0.5, 0.0, 0.5
    for _ in range(30):
        tail = (too_small + enough) / 2
        _, low, high = estimate_at(tail)
        if low is not None and low > 0:
            likelihood, enough = 1 - tail, tail
        elif high is not None and high < 0:
            likelihood = enough = tail
        else:
            too_small = tail
    return likelihood


def forfeits_decide(lead: float, lead_without: float | None) -> bool:
    """Whether over half of a lead is gone without the forfeits. None means that no other game was played."""
    return lead_without is None or lead_without < lead / 2
