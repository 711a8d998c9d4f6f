"""What a run has shown, in plain sentences."""

import math
from collections.abc import Mapping
from typing import Any

from harness.reports import causes
from harness.reports.contenders import beaten_by_forfeits, contenders, is_elimination
from harness.reports.contenders import gain_is_shown as gain_is_shown
from harness.reports.summary import Entry, Summary
from harness.reports.values import Standing
from harness.stats.elo import FEWEST_SAMPLES, Estimate
from harness.text import counted, listed

SMALL_GAP = 20  # Elo; a smaller lead is too uncertain to say how many games would confirm it
# A gap as wide as its interval's reach is shown only half the time. For a power of 80%: (2.17 + 0.84) / 1.96.
_LUCK_ALLOWANCE = 1.54


def verdict(summary: Summary) -> str:
    run = summary.run
    if run.kind == "compare" and not summary.all_builds:
        return _comparison(summary)
    if run.kind == "tune" and not summary.all_builds:
        return _tuning(summary)
    if not summary.games:
        return "No game has been played yet."
    still_in, misfit = contenders(summary), causes.misfit(summary)
    if len(still_in) == 1:
        sentence = _best(summary, still_in[0])
    elif is_elimination(summary) and not run.finished:
        sentence = f"{_names(still_in)} are still in."
    elif misfit and all(entry in still_in for entry in misfit):
        sentence = (
            f"No one leads outright: the contenders are {_names(still_in)}{_behind(summary, still_in)}."
        )
    else:
        sentence = f"{_names(still_in)} can't be told apart{_behind(summary, still_in)}. {_remedy(summary, still_in)}"
    if misfit:
        sentence += f" {causes.misfit_text(summary, *misfit)}"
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


def _names(entries: list[Entry]) -> str:
    return listed([entry.name for entry in entries])


def _best(summary: Summary, best: Entry) -> str:
    sentence = f"{best.name} is best{_margin(summary, best)}."
    if rival := beaten_by_forfeits(summary, best):
        forfeited = f"{rival.standing.forfeits:,} of its {counted(rival.standing.games, 'game')}"
        sentence = f"Forfeits decided this: {rival.name} forfeited {forfeited}. Counting those, {sentence}"
    if is_elimination(summary):
        sentence += " The others fell clearly behind, allowing for the repeated looks."
    return sentence


def _margin(summary: Summary, leader: Entry) -> str:
    second = next(entry for entry in summary.entries if entry is not leader)
    gap = summary.ratings.gap(leader.number, second.number)
    if gap.elo is None:
        score = summary.score(leader, second)
        return f": it did not drop a point to {second.name}" if 0 < score.games == score.wins else ""
    return f": {estimate_text(gap)} on {second.name}" if gap.elo > 0 else ""


def _behind(summary: Summary, still_in: list[Entry]) -> str:
    numbers = {entry.number for entry in still_in}
    behind = [entry for entry in summary.entries if entry.number not in numbers]
    return f"; {_names(behind)} {'is' if len(behind) == 1 else 'are'} clearly behind" if behind else ""


def _remedy(summary: Summary, still_in: list[Entry]) -> str:
    """The one thing likeliest to tell the contenders apart."""
    leader, ratings = still_in[0], summary.ratings
    alike = next((group for group in causes.twins(summary) if leader in group), [leader])
    rivals = [entry for entry in still_in if entry not in alike]
    if not rivals:
        return causes.twins_text(alike)
    repeats = ratings.variance.is_by_opening or ratings.variance.copies[leader.number, rivals[0].number] > 1
    if repeats and summary.games >= 4 * FEWEST_SAMPLES:
        return "More games will not tell while they repeat; vary the openings."
    if is_elimination(summary):
        return "The games are spent; raise `games` to play on."
    return _more_games(summary, leader, rivals[0])


def _more_games(summary: Summary, leader: Entry, closest: Entry) -> str:
    gap, pairings = summary.ratings.gap(leader.number, closest.number), summary.pairing_count
    if gap.elo is None or gap.low is None:
        more: float = max(4 * FEWEST_SAMPLES * pairings - summary.games, summary.games)
        return f"There is too little to give an interval; try about {_about(more):,} more games."
    # The interval narrows with the root of the games.
    more = summary.games * ((_LUCK_ALLOWANCE * (gap.elo - gap.low) / max(gap.elo, SMALL_GAP)) ** 2 - 1)
    if more <= 0 and gap.elo <= SMALL_GAP:
        return f"{leader.name} is at most {round(gap.high or 0)} Elo ahead of {closest.name}."
    more = max(more, summary.games / 2)  # fewer would hardly change the picture
    games = 2 * math.ceil((summary.games + more) / pairings / 2)
    gap_text = (
        f"the gap of {round(gap.elo)} Elo, if it is real"
        if gap.elo > SMALL_GAP
        else f"a gap of {SMALL_GAP} Elo"
    )
    return f"About {_about(more):,} more games (games: {_about(games)}) would probably show {gap_text}."


def _about(number: float) -> int:
    """Rounded up to two digits, and even."""
    unit: int = max(2, 10 ** (len(str(int(number))) - 2))
    return math.ceil(number / unit) * unit


def _comparison(summary: Summary) -> str:
    outcome = summary.run.outcome
    alike = [causes.twins_text(group) for group in causes.twins(summary)]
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
        if not summary.run.finished:
            advice = "The test is not over."
        elif alike:
            advice = alike.pop()
        elif outcome["ran_dry"] or summary.ratings.variance.is_by_opening:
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
    if outcome.get("decided_by_forfeits"):
        loser = "base" if outcome["verdict"] == "better" else "candidate"
        lost = f"{outcome[loser]} forfeited {outcome[f'{loser}_forfeits']:,} of {games}"
        sentences[0] = f"Forfeits decided this: {lost}. Counting those, {sentences[0]}"
    return " ".join([*sentences, *alike, forfeits if outcome["forfeits"] else "No forfeits."])


def _tuning(summary: Summary) -> str:
    outcome = summary.run.outcome
    validation, name = outcome["validation"], outcome["engine"]
    if not summary.run.finished:
        return f"The tuning of {name} is not over: {counted(outcome['games'] + validation['games'], 'game')} so far."
    measured = f"{estimate_text(estimate_in(validation))} in {counted(validation['games'], 'game')} on unseen openings"
    if gain_is_shown(validation):
        if validation.get("decided_by_forfeits"):
            lost = f"{name} as it was forfeited {counted(summary.entry(1).standing.forfeits, 'game')}"
            return f"Forfeits decided this: {lost}. Counting those, the tuned values beat it: {measured}."
        return f"The tuned values beat {name} as it was: {measured}."
    old = "value" if len(outcome["options"]) == 1 else "values"
    if causes.ignores_options(summary):
        cause = causes.ignored_text(list(outcome["options"]), bool(summary.entries[0].entrant.launch.builtin))
        return f"No gain was shown: {name} played alike at every value tried. {cause} Keep the old {old}."
    remedy = "openings" if summary.ratings.variance.is_by_opening else "games"
    return f"No gain was shown: the tuned {old} scored {measured}. Keep the old {old}, or tune with more {remedy}."
