import random
from functools import cache

import pytest

from harness.stats.elo import MANY_ROUNDS, expected_score, pentanomial_estimate
from harness.stats.sprt import log_likelihood_ratio, stopping_bounds
from shared_files import shared_lines


def test_figures_match_fishtest():
    for row in shared_lines("reference/sprt.jsonl"):
        assert log_likelihood_ratio(row["pentanomial"], *row["elo_bounds"]) == pytest.approx(
            row["llr"], abs=1e-4
        )
        if "elo" in row and sum(row["pentanomial"]) >= MANY_ROUNDS:
            elo, low, high = pentanomial_estimate(row["pentanomial"])
            assert (elo, (high - low) / 2) == pytest.approx((row["elo"], row["elo_95"]), abs=0.03), row


@pytest.mark.slow
@pytest.mark.parametrize(("true_elo", "decisive"), [(0, 0.9), (60, 0.35)], ids=["decisive", "mostly-split"])
def test_error_rates_hold_at_either_bound(true_elo, decisive):
    chance, trials, errors = random.Random(true_elo), 1500, 0
    lower, upper = stopping_bounds(0.05, 0.05)
    ratio = cache(lambda counts: log_likelihood_ratio(counts, 0, 60))
    win = decisive / 2 + expected_score(true_elo) - 0.5
    for _ in range(trials):
        counts, llr = [0] * 5, 0.0
        while lower < llr < upper:
            counts[chance.choices([0, 2, 4], [decisive - win, 1 - decisive, win])[0]] += 1
            llr = ratio(tuple(counts))
        errors += (llr >= upper) != (true_elo == 60)
    assert errors / trials < 0.05 + 2 * (0.05 * 0.95 / trials) ** 0.5


def test_one_sided_and_level_results_have_no_zero_width():
    assert pentanomial_estimate([0, 0, 0, 0, 30])[::2] == (None, None)
    assert pentanomial_estimate([0, 0, 0, 0, 30]).low > 300
    elo, low, high = pentanomial_estimate([0, 0, 100, 0, 0])
    assert low < -1 and elo == 0 and high > 1
