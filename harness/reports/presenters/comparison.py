"""The verdict of `compare`."""

import math
from typing import Any

from harness.competitions.comparison import ComparisonResult
from harness.reports import causes
from harness.reports.presenters.match import MatchPresenter
from harness.reports.wording import elo_text, estimate_text
from harness.text import counted


class ComparisonPresenter(MatchPresenter[ComparisonResult]):
    def verdict(self) -> str:
        result = self.result
        alike = [causes.twins_text(group) for group in causes.twins(self.summary)]
        measured = f"Its score comes to {estimate_text(result.estimate)}"
        if result.scale == "normalized" and result.normalized_elo is not None:
            measured += f", or {elo_text(result.normalized_elo)} normalized"
        likelihood = (
            "" if result.los is None else f"Likelihood of superiority: {_likelihood_text(result.los)}."
        )
        if result.verdict == "undecided":
            sentences = [f"{measured}.", likelihood, *self._way_on(alike)]
        else:
            bias = "runs high" if result.verdict == "better" else "runs high in size, whichever its sign"
            sentences = [f"{measured}; an Elo taken at an early stop {bias}.", likelihood, *alike]
        by_each = (
            f"{result.candidate_forfeits} by {result.candidate}, {result.base_forfeits} by {result.base}"
        )
        forfeits = f"Forfeits: {by_each}." if result.forfeits else "No forfeits."
        return " ".join(
            filter(
                None,
                [self._caveat() + self._claim(), *sentences, causes.margins_text(self.summary), forfeits],
            )
        )

    def plotted(self) -> dict[str, Any]:
        return {"comparison": self.result.model_dump()}

    def _has_won(self) -> bool:
        return self.result.verdict == "better" and self.result.elo_bounds[0] >= 0

    def _claim(self) -> str:
        result = self.result
        candidate, base, games = result.candidate, result.base, counted(result.games, "game")
        low, high = (f"{elo:+g}" if elo else "0" for elo in result.elo_bounds)
        unit = "normalized Elo" if result.scale == "normalized" else "Elo"
        test = f"LLR {result.llr:+.2f}, bounds {result.llr_bounds[0]:+.2f} and {result.llr_bounds[1]:+.2f}"
        if result.verdict == "undecided":
            return f"Undecided after {games} whether {candidate} gains {low} or {high} {unit} on {base} ({test})."
        test += f"; alpha {result.alpha:g}, beta {result.beta:g}"
        if result.verdict == "not-better":
            claim = f"is not better than {base} by {high} {unit}"
            return f"{candidate} {claim}: after {games}, a gain of {low} is accepted ({test})."
        claim = "is better than" if self._has_won() else "passes the test against"
        return f"{candidate} {claim} {base}: after {games}, a gain of {high} {unit} is accepted over {low} ({test})."

    def _caveat(self) -> str:
        result = self.result
        if not result.decided_by_forfeits:
            return ""
        loser, count = (
            (result.base, result.base_forfeits)
            if result.verdict == "better"
            else (result.candidate, result.candidate_forfeits)
        )
        games = counted(result.games, "game")
        return f"Forfeits decided this: {loser} forfeited {count:,} of {games}. Counting those, "

    def _way_on(self, alike: list[str]) -> list[str]:
        if not self.summary.run.finished:
            return ["The test is not over.", *alike]
        if alike:
            return alike
        if self.result.ran_dry or self.summary.ratings.variance.is_by_opening:
            return ["The rounds repeat each other, which adds no evidence; use more openings."]
        return ["Raise max_games to play on."]


def _likelihood_text(likelihood: float) -> str:
    """Rounded toward even, so that it claims neither certainty nor more than the interval does."""
    tenths = 500 + math.trunc(1000 * likelihood - 500)
    return "over 99.9%" if tenths >= 999 else "under 0.1%" if tenths <= 1 else f"{tenths / 10:.1f}%"
