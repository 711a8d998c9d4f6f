"""Who is not shown to be behind. The verdict's sentences and the JSON both come from here."""

from collections.abc import Mapping
from typing import Any

from harness.reports.summary import Entry, Summary
from harness.stats.elo import forfeits_decide
from harness.stats.model import rough_strengths

_EARLY_STOP_RISK = 0.002  # for ratings taken where a sequential test happened to stop


def contenders(summary: Summary) -> list[Entry]:
    """In the order of the standings. One alone is the best."""
    run, entries, ratings = summary.run, summary.entries, summary.ratings
    if not summary.games:
        return entries
    if run.kind == "tune" and not summary.all_builds:
        numbers = _after_a_test(summary, run.finished and gain_is_shown(run.outcome["validation"]))
    elif run.kind == "compare" and not summary.all_builds:
        numbers = _after_a_test(
            summary, run.outcome["verdict"] == "better" and run.outcome["elo_bounds"][0] >= 0
        )
    elif is_elimination(summary):
        numbers = [entry.number for entry in entries if entry.name in run.outcome["contenders"]]
        if len(numbers) == 1:  # an older folder's survivor may have been losing to one that was dropped
            numbers += [n for n in range(len(entries)) if ratings.head_to_head.leads(n, numbers[0])]
    else:
        numbers = ratings.contenders()
    return [entry for entry in entries if entry.number in numbers]


def is_elimination(summary: Summary) -> bool:
    return "contenders" in summary.run.outcome and not summary.all_builds


def gain_is_shown(validation: Mapping[str, Any]) -> bool:
    return bool((validation["elo_low"] or 0) > 0)


def beaten_by_forfeits(summary: Summary, best: Entry) -> Entry | None:
    """A rival that the best leads mostly by its forfeits: the runner-up, or one that leads without them."""
    if not summary.forfeits.any():
        return None
    outcomes = summary.samples.outcomes
    counted, without = rough_strengths(outcomes), rough_strengths(outcomes - summary.forfeits)
    for place, rival in enumerate(entry for entry in summary.entries if entry is not best):
        lead, fair_lead = (strength[best.number] - strength[rival.number] for strength in (counted, without))
        if rival.standing.forfeits and (fair_lead < 0 or (place == 0 and forfeits_decide(lead, fair_lead))):
            return rival
    return None


def _after_a_test(summary: Summary, has_won: bool) -> list[int]:
    """The candidate is entrant 0. Only its test can put it ahead."""
    if has_won:
        return [0]
    is_behind = summary.run.finished and summary.ratings.contenders(risk=_EARLY_STOP_RISK) == [1]
    return [1] if is_behind else [0, 1]
