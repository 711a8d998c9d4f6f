"""The generalised sequential probability ratio test, on the five outcomes of a round."""

import math
from collections.abc import Sequence

from harness.stats.elo import ROUND_SCORES, Estimate, expected_score

UNSEEN_COUNT = 0.001  # stands in for a count of zero, as in fishtest
_BIAS_SHARE = 0.6  # that an interval allows for, by simulation


def stopping_bounds(alpha: float, beta: float) -> tuple[float, float]:
    """The test accepts the lower Elo at or below the first, and the higher at or above the second."""
    return math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    if not any(counts):
        return 0.0
    weights = [count or UNSEEN_COUNT for count in counts]
    return _best_fit(weights, expected_score(elo1)) - _best_fit(weights, expected_score(elo0))


def after_stopping(estimate: Estimate, elo0: float, elo1: float, bound: float) -> Estimate:
    """Stopping at `bound` biases the Elo by up to (elo1 - elo0) / bound, so the interval reaches further back."""
    elo, low, high = estimate
    bias = _BIAS_SHARE * (elo1 - elo0) / math.copysign(max(abs(bound), 1), bound)
    if bound > 0:
        return Estimate(elo, None if low is None else low - bias, high)
    return Estimate(elo, low, None if high is None else high - bias)


def _best_fit(weights: Sequence[float], mean: float) -> float:
    """The log-likelihood of the likeliest distribution with this mean, less that of the observed one.

    That distribution divides each observed share by 1 + tilt * (score - mean), for the one tilt that
    gives it the mean. The mean falls as the tilt grows, so halving finds it.
    """
    terms = [(weight, score - mean) for weight, score in zip(weights, ROUND_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(45):
        tilt = (low + high) / 2
        excess = 0.0
        for weight, gap in terms:
            excess += weight * gap / (1 + tilt * gap)
        low, high = (tilt, high) if excess > 0 else (low, tilt)
    return -sum(weight * math.log1p(tilt * gap) for weight, gap in terms)
