"""What the verdict says of fields whose truth is known."""

import re

import pytest

# isort: split
from calibration import CIRCLES
from calibration_driver import comparison, tournament, tuning
from calibration_players import Field
from harness.reports.presenters import presenter_of
from harness.reports.standings_output import as_json

ROUT = CIRCLES["A beats B and C, B routs C"]


def first_sentence(summary):
    return verdict(summary).split(". ")[0]


def verdict(summary):
    return presenter_of(summary).verdict()


def test_short_losses_that_repeat_still_count():
    players = Field((-60, 0), play="short losses", openings=1)
    outcome = comparison(players, 1).run.outcome
    assert (outcome["verdict"], outcome["repeated_rounds"]) == ("not-better", 0)
    validation = tuning(Field((-60, 0), play="short losses", openings=2), 1, 300).run.outcome["validation"]
    assert sum(validation["pentanomial"]) == 300
    assert validation["elo_high"] < 0


def test_short_games_that_repeat_still_give_intervals():
    printed = as_json(tournament(Field(tuple(range(0, 600, 60)), play="short", openings=1), 1, 8))
    assert all(row["elo_low"] is not None for row in printed["standings"])


def test_deterministic_play_counts_each_opening_once():
    summary = comparison(Field((0, 0), play="deterministic", openings=12), 1)
    assert (sum(summary.run.outcome["pentanomial"]), summary.games) == (12, 2 * (12 + 50))
    assert "use more openings" in verdict(summary)


def test_results_that_follow_a_few_openings_end_a_comparison_undecided():
    summary = comparison(Field((0, 0), luck="opening", openings=8), 1)
    assert summary.run.outcome["verdict"] == "undecided"
    assert summary.games < 400
    assert "use more openings" in verdict(summary)
    assert "each of the 8 counts as one sample" in as_json(summary)["warnings"][0]


def test_a_verdict_from_a_handful_of_openings_says_so():
    printed = as_json(tournament(Field((200, 0), openings=3), 1, 60))
    assert printed["contenders"] == ["p0"]
    assert "holds for these 3 openings only" in printed["warnings"][0]


def test_a_field_that_fits_no_scale_is_named():
    printed = as_json(tournament(ROUT, 1, 200))
    assert printed["standings"][0]["engine"] == "p1"
    assert printed["contenders"] == ["p1", "p0"]
    assert "is best" not in printed["verdict"]
    assert re.search(r"scale does not fit.*p0 scored \d+% against p1", printed["verdict"])


def test_until_best_says_that_a_field_fits_no_scale():
    printed = as_json(tournament(ROUT, 1, 1000, until_best=True))
    assert printed["contenders"] == ["p0"]
    assert "scale does not fit" in printed["verdict"]


def test_a_field_that_fits_is_not_doubted():
    assert "scale" not in verdict(tournament(Field((0, 100, 200, 600), luck="seed"), 1, 200))


@pytest.mark.parametrize(("crasher", "result"), [(1, "better"), (0, "not-better")])
def test_a_comparison_says_first_that_forfeits_decided_it(crasher, result):
    summary = comparison(Field((0, 0), crashes={crasher: 0.3}), 1)
    assert summary.run.outcome["verdict"] == result
    assert summary.run.outcome["decided_by_forfeits"] is True
    assert first_sentence(summary).startswith(f"Forfeits decided this: p{crasher} forfeited")


def test_a_run_and_a_tuning_say_first_that_forfeits_decided_them():
    players = Field((0, 0), crashes={1: 0.3})
    for summary in (tournament(players, 1, 200), tuning(players, 1, 200)):
        assert first_sentence(summary).startswith("Forfeits decided this: p1")


def test_a_few_forfeits_do_not_decide_a_real_lead():
    players = Field((200, 0), crashes={1: 0.05})
    assert comparison(players, 1).run.outcome["decided_by_forfeits"] is False
    assert verdict(tournament(players, 1, 100)).startswith("p0 is best")
    with_a_broken_one = Field((200, 0, 0), crashes={2: 1.0})
    assert verdict(tournament(with_a_broken_one, 1, 100)).startswith("p0 is best")


@pytest.mark.parametrize(
    ("elos", "hubs"),
    [((100, 250, -200), 2), ((-5000, 150, 0), 1), ((150, 0, -5000), 2)],
    ids=["opponent-dropped", "first-entry-loses-all", "opponent-loses-all"],
)
def test_a_gauntlet_plays_on_until_one_is_best(elos, hubs):
    printed = as_json(tournament(Field(elos), 1, 2000, hubs, until_best=True))
    best = f"p{elos.index(max(elos))}"
    assert printed["contenders"] == [best]
    assert printed["verdict"].startswith(f"{best} is best")


def test_those_behind_are_named():
    printed = as_json(tournament(Field((0, 0, 0, -400)), 1, 30))
    assert sorted(printed["contenders"]) == ["p0", "p1", "p2"]
    assert "can't be told apart; p3 is clearly behind." in printed["verdict"]


@pytest.mark.parametrize(("elo", "expected"), [(300, ["p0"]), (0, ["p0", "p1"]), (-600, ["p1"])])
def test_the_contenders_of_a_comparison_follow_its_verdict(elo, expected):
    assert sorted(as_json(comparison(Field((elo, 0)), 1, elo=(0, 50)))["contenders"]) == expected


def test_the_advised_games_usually_show_the_gap():
    players = Field((107, 0))  # 13-7
    summary = next(
        summary
        for seed in range(100)
        if (summary := tournament(players, seed, 10)).entries[0].standing.wins == 13
    )
    games = int(re.search(r"games: (\d+)", verdict(summary))[1])
    shown = [verdict(tournament(players, seed, games // 2)).startswith("p0 is best") for seed in range(40)]
    assert sum(shown) >= 28
