"""What a run has shown, in plain sentences."""

import math
from collections.abc import Mapping
from typing import Any

from harness.reports.summary import Entry, Summary
from harness.reports.values import Standing
from harness.stats.elo import FEWEST_SAMPLES, TAIL, Estimate
from harness.text import counted, listed

SMALL_GAP = 20  # Elo; a smaller lead is too uncertain to say how many games would confirm it


def verdict(summary: Summary) -> str:
    run = summary.run
    if run.kind == "compare" and not summary.all_builds:
        return _comparison(run.outcome, run.finished)
    if run.kind == "tune":
        return _tuning(run.outcome, run.finished)
    if not summary.games:
        return "No game has been played yet."
    if "contenders" in run.outcome and not summary.all_builds:
        return _elimination(summary)
    leader = summary.entries[0]
    rivals = _rivals(summary, TAIL)
    sentence = (
        _undecided(summary, rivals[0]) if rivals else f"{leader.name} is best{_margin(summary, leader)}."
    )
    return sentence if run.finished else f"So far: {sentence}"


def zero_point(summary: Summary) -> str:
    """Where the table's Elo scale has its zero."""
    ratings = summary.ratings
    if ratings.anchor is not None:
        return f"Elo 0 is {summary.entry(ratings.anchor).name}."
    whose = (
        "the entrants" if len(ratings.rated) in (0, len(summary.entries)) else "the entrants that have an Elo"
    )
    return f"Elo 0 is the mean of {whose}."


def seat_balance(summary: Summary) -> str:
    first, second = summary.run.seats
    overall, advantage = summary.first_seat, summary.ratings.first_seat_advantage
    totals = f"In all: {first} {overall.wins:,}, {second} {overall.losses:,}, drawn {overall.draws:,}."
    return totals if advantage is None else f"{totals} Playing {first} is worth {elo_text(advantage)} Elo."


def forfeits_text(standing: Standing) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in standing.forfeits_by_reason.items()) or "0"


def elo_text(elo: float) -> str:
    return f"{round(elo):+d}" if round(elo) else "0"


def interval_text(estimate: Estimate) -> str:
    _, low, high = estimate
    if low is not None and high is not None:
        return f"{elo_text(low)} to {elo_text(high)}"
    return (
        f"at least {elo_text(low)}"
        if low is not None
        else ""
        if high is None
        else f"at most {elo_text(high)}"
    )


def estimate_text(estimate: Estimate) -> str:
    interval = interval_text(estimate)
    if estimate.elo is None:
        return f"{interval} Elo" if interval else "no finite Elo"
    return f"{elo_text(estimate.elo)} Elo ({f'95%: {interval}' if interval else 'too few rounds for an interval'})"


def estimate_in(figures: Mapping[str, Any]) -> Estimate:
    return Estimate(figures["elo"], figures["elo_low"], figures["elo_high"])


def gain_is_shown(validation: Mapping[str, Any]) -> bool:
    return bool((validation["elo_low"] or 0) > 0)


def _rivals(summary: Summary, tail: float) -> list[Entry]:
    behind = summary.ratings.clearly_behind(summary.entries[0].number, tail)
    return [entry for entry in summary.entries[1:] if entry.number not in behind]


def _margin(summary: Summary, leader: Entry) -> str:
    second = next(entry for entry in summary.entries if entry is not leader)
    gap = summary.ratings.gap(leader.number, second.number)
    if gap.elo is None:
        return f": it did not drop a point to {second.name}" if summary.score(leader, second).games else ""
    return f": {estimate_text(gap)} on {second.name}"


def _undecided(summary: Summary, closest: Entry) -> str:
    # Beating all the others is one claim, but ruling out some of them is many, which share the risk.
    leader, rivals = summary.entries[0], _rivals(summary, TAIL / (len(summary.entries) - 1))
    sentence = f"{listed([leader.name, *(rival.name for rival in rivals)])} can't be told apart"
    if len(rivals) < len(summary.entries) - 1:
        sentence += f"; {leader.name} is clearly ahead of the rest"
    if 2 * summary.samples.distinct_games <= summary.games and summary.games >= 4 * FEWEST_SAMPLES:
        return f"{sentence}. More games will not tell while they repeat; vary the openings."
    gap = summary.ratings.gap(leader.number, closest.number)
    pairings = summary.pairing_count
    if gap.elo is None or gap.low is None:
        more: float = max(4 * FEWEST_SAMPLES * pairings - summary.games, summary.games)
        return f"{sentence}. There is too little to give an interval; try about {_about(more):,} more games."
    # The interval narrows with the root of the games.
    more = summary.games * (((gap.elo - gap.low) / max(gap.elo, SMALL_GAP)) ** 2 - 1)
    if more <= 0:
        return f"{sentence}. {leader.name} is at most {round(gap.high or 0)} Elo ahead of {closest.name}."
    games = 2 * math.ceil((summary.games + more) / pairings / 2)
    gap_text = (
        f"the gap of {round(gap.elo)} Elo, if it is real"
        if gap.elo > SMALL_GAP
        else f"a gap of {SMALL_GAP} Elo"
    )
    return f"{sentence}. About {_about(more):,} more games (games: {_about(games)}) would show {gap_text}."


def _about(number: float) -> int:
    """Rounded up to two digits, and even."""
    unit: int = max(2, 10 ** (len(str(int(number))) - 2))
    return math.ceil(number / unit) * unit


def _elimination(summary: Summary) -> str:
    names = summary.run.outcome["contenders"]
    contenders = [entry for entry in summary.entries if entry.name in names]
    if len(contenders) == 1:
        margin = _margin(summary, contenders[0])
        return f"{contenders[0].name} is best{margin}. The others fell clearly behind, allowing for the repeated looks."
    names = listed([entry.name for entry in contenders])
    if not summary.run.finished:
        return f"So far: {names} are still in."
    return f"The games are spent, and {names} can't be told apart. Raise `games` to play on."


def _comparison(outcome: Mapping[str, Any], finished: bool) -> str:
    candidate, base, games = outcome["candidate"], outcome["base"], counted(outcome["games"], "game")
    low, high = (f"{elo:+g}" if elo else "0" for elo in outcome["elo_bounds"])
    test = f"LLR {outcome['llr']:+.2f}, bounds {outcome['llr_bounds'][0]:+.2f} and {outcome['llr_bounds'][1]:+.2f}"
    rates = f"alpha {outcome['alpha']:g}, beta {outcome['beta']:g}"
    measured = f"Its score comes to {estimate_text(estimate_in(outcome))}"
    if outcome["verdict"] == "better":
        claim = "is better than" if outcome["elo_bounds"][0] >= 0 else "passes the test against"
        sentences = [
            f"{candidate} {claim} {base}: after {games}, a gain of {high} Elo is accepted over {low}"
            f" ({test}; {rates}).",
            f"{measured}; an Elo taken at an early stop runs high.",
        ]
    elif outcome["verdict"] == "not-better":
        sentences = [
            f"{candidate} is not better than {base} by {high} Elo: after {games}, a gain of {low} is accepted"
            f" ({test}; {rates}).",
            f"{measured}; an Elo taken at an early stop runs high in size, whichever its sign.",
        ]
    else:
        if not finished:
            advice = "The test is not over."
        elif outcome["ran_dry"] or 4 * outcome["repeated_rounds"] > outcome["games"]:
            advice = "The rounds repeat each other, which adds no evidence; use more openings."
        else:
            advice = "Raise max_games to play on."
        sentences = [
            f"Undecided after {games} whether {candidate} gains {low} or {high} Elo on {base} ({test}).",
            f"{measured}. {advice}",
        ]
    forfeits = (
        f"Forfeits: {outcome['candidate_forfeits']} by {candidate}, {outcome['base_forfeits']} by {base}."
    )
    return " ".join([*sentences, forfeits if outcome["forfeits"] else "No forfeits."])


def _tuning(outcome: Mapping[str, Any], finished: bool) -> str:
    validation, name = outcome["validation"], outcome["engine"]
    if not finished:
        return f"The tuning of {name} is not over: {counted(outcome['games'] + validation['games'], 'game')} so far."
    measured = f"{estimate_text(estimate_in(validation))} in {counted(validation['games'], 'game')} on unseen openings"
    if gain_is_shown(validation):
        return f"The tuned values beat {name} as it was: {measured}."
    old = "value" if len(outcome["options"]) == 1 else "values"
    return (
        f"No gain was shown: the tuned {old} scored {measured}. Keep the old {old}, or tune with more games."
    )
