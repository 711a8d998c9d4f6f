import json
import math
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.stats.elo import t_quantile
from harness.stats.ratings import Ratings
from shared_files import shared
from simulation import samples_of, simulate


def rounds_of(*pairings):
    """Each pairing is (a, b, a's half-points as first, b's as first, how many distinct rounds)."""
    serial = count()
    rows = []
    for a, b, a_first, b_first, rounds in pairings:
        for _ in range(rounds):
            number = next(serial)
            rows += [(a, b, a_first, number, next(serial)), (b, a, b_first, number, next(serial))]
    return samples_of(rows, 1 + max(max(pairing[:2]) for pairing in pairings))


def test_ratings_match_ordo():
    reference = json.loads(shared("reference/ratings.json").read_text())
    names, serial = sorted(reference["elo"]), count()
    rows = [
        (names.index(row["first"]), names.index(row["second"]), half_points, next(serial), next(serial))
        for row in reference["results"]
        for half_points, key in enumerate(["losses", "draws", "wins"])
        for _ in range(row[key])
    ]
    ratings = Ratings(samples_of(rows, len(names)))
    assert {name: ratings.estimate(n).elo for n, name in enumerate(names)} == pytest.approx(
        reference["elo"], abs=0.1
    )
    assert ratings.first_seat_advantage == pytest.approx(reference["first_seat_advantage"], abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("elos", "rounds", "setting"),
    [
        ([40, -40], 100, {}),
        ([30, -30], 300, {"advantage": 400}),
        ([40, -40], 150, {"cycle": 50}),
        ([60, 0, -20, -40], 40, {"shared_luck": 0.8}),
    ],
    ids=["plain", "lopsided", "deterministic", "openings-shared"],
)
def test_intervals_cover_the_truth_about_95_times_in_100(elos, rounds, setting):
    assert 0.93 <= coverage(elos, rounds, **setting) <= 0.97


@pytest.mark.slow
def test_a_short_run_errs_on_the_wide_side():
    assert 0.95 <= coverage([40, -40], 6) < 1


def test_a_near_sweep_is_a_clear_lead():
    # 18 wins and 2 draws, both in the same seat.
    rows = [row for n in range(10) for row in [(0, 1, 2, n, n), (1, 0, n < 2, n, n + 99)]]
    ratings = Ratings(samples_of(rows, 2))
    elo, low, high = ratings.gap(0, 1)
    assert 150 < low < elo < high
    assert ratings.contenders() == [0]


def coverage(elos, rounds, **setting):
    chance = np.random.default_rng(1)
    estimates = [
        Ratings(simulate(chance, elos, rounds, **setting)).estimate(0) for _ in range(3000 // len(elos))
    ]
    return np.mean([(low or -np.inf) < elos[0] < (high or np.inf) for _, low, high in estimates])


def test_a_gauntlet_recovers_the_gaps_from_its_anchor():
    samples = simulate(
        np.random.default_rng(2), [0, -100, -200], 5000, pairings=[(0, 1), (0, 2)], advantage=80
    )
    ratings = Ratings(samples, anchor=0)
    assert [ratings.estimate(n).elo for n in range(3)] == pytest.approx([0, -100, -200], abs=10)
    assert ratings.estimate(0) == (0, None, None)


def test_copies_of_one_round_give_no_interval():
    rows = [row for n in range(50) for row in [(0, 1, 2, n, 7, 0), (1, 0, 1, n, 8, 0)]]
    samples = samples_of(rows, 2)
    assert samples.distinct_games == 2
    assert Ratings(samples).estimate(0)[1:] == (None, None)
    assert Ratings(samples).contenders() == [0, 1]


def test_all_wins_give_a_bound():
    ratings = Ratings(rounds_of((0, 1, 2, 0, 20)), anchor=1)
    least_score = 0.025 ** (1 / 20)
    assert ratings.estimate(0) == (
        None,
        pytest.approx(400 * math.log10(least_score / (1 - least_score))),
        None,
    )
    assert ratings.contenders() == [0]
    assert Ratings(rounds_of((0, 1, 2, 0, 5))).contenders() == [0, 1]


def test_an_entrant_that_lost_everything_leaves_the_others_rated():
    ratings = Ratings(rounds_of((1, 2, 2, 0, 12), (1, 2, 0, 2, 8), (0, 1, 0, 2, 10), (0, 2, 0, 2, 10)))
    assert ratings.ranking() == [1, 2, 0]
    assert ratings.estimate(1).elo == pytest.approx(200 * math.log10(12 / 8))
    assert ratings.estimate(0).elo is None
    assert ratings.estimate(0).high < -100


def test_unconnected_entrants_get_no_figures():
    ratings = Ratings(rounds_of((0, 1, 2, 1, 10), (2, 3, 1, 1, 10)), anchor=0)
    assert ratings.estimate(2) == ratings.gap(0, 2) == (None, None, None)


@pytest.mark.parametrize("half_points", [1, 2])
def test_level_rounds_never_give_a_zero_width(half_points):
    elo, low, high = Ratings(rounds_of((0, 1, half_points, half_points, 50))).estimate(0)
    assert low + 1 < elo == pytest.approx(0) and high > 1


@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 2, st.integers(0, 2), *[st.integers(0, 9)] * 2), max_size=80)
)
def test_any_results_give_finite_figures_in_order(rows):
    ratings = Ratings(samples_of([row for row in rows if row[0] != row[1]], 4))
    assert sorted(ratings.ranking()) == [0, 1, 2, 3]
    for entrant in range(4):
        elo, low, high = ratings.estimate(entrant)
        figures = [figure for figure in (low, elo, high) if figure is not None]
        assert all(map(math.isfinite, figures))
        assert figures == sorted(set(figures))


def test_t_quantiles_match_the_tables():
    assert [t_quantile(0.025, df) for df in (4, 10, 100)] == pytest.approx([2.776, 2.228, 1.984], abs=0.002)
