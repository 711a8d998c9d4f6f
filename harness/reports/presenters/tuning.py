"""The verdict of `tune`."""

from collections.abc import Iterator
from typing import Any

from harness.competitions.tuning import TuningResult
from harness.reports import causes
from harness.reports.presenters.match import MatchPresenter
from harness.reports.wording import estimate_text
from harness.text import counted, listed

EDGE_SHARE = 0.05


class TuningPresenter(MatchPresenter[TuningResult]):
    game_noun = "validation game"

    def verdict(self) -> str:
        return f"{self._finding()} {causes.margins_text(self.summary)}".strip()

    def _finding(self) -> str:
        summary, result = self.summary, self.result
        validation, name = result.validation, result.engine
        unseen = "with new luck" if summary.run.openings == "none" else "on unseen openings"
        if not summary.run.finished:
            return f"The tuning of {name} is not over: {counted(result.games + validation.games, 'game')} so far."
        measured = f"{estimate_text(validation.estimate)} in {counted(validation.games, 'game')} {unseen}"
        if validation.elo is None and not any(validation.pentanomial[1:]):
            measured = f"no point in {counted(validation.games, 'game')} {unseen}"
        if result.gain_shown:
            if validation.decided_by_forfeits:
                lost = f"{name} as it was forfeited {counted(summary.entry(1).standing.forfeits, 'game')}"
                return f"Forfeits decided this: {lost}. Counting those, the tuned values beat it: {measured}."
            return f"The tuned values beat {name} as it was: {measured}."
        old = "value" if len(result.options) == 1 else "values"
        if result.options_ignored:
            return f"No gain was shown: {self._ignored()} Keep the old {old}."
        remedy = "openings" if summary.ratings.variance.is_by_opening else "games"
        return f"No gain was shown: the tuned {old} scored {measured}. Keep the old {old}, or tune with more {remedy}."

    def warnings(self) -> Iterator[str]:
        result = self.result
        if result.options_ignored:
            yield self._ignored()
        if result.forfeits:
            yield (
                f"{result.forfeits:,} of the search's games were forfeited, which steers it away from the values"
                " that they had; `harness games` lists them."
            )
        at_edge = [
            k.key for k in result.knobs if abs(k.share(result.options[k.key]) - 0.5) > 0.5 - EDGE_SHARE
        ]
        if at_edge and self._has_won():
            yield f"the tuning ended at the edge of the range for {listed(at_edge)}; a wider one may gain more."

    def plotted(self) -> dict[str, Any]:
        return {"tuning": self.result.model_dump()}

    def _has_won(self) -> bool:
        return self.summary.run.finished and self.result.gain_shown

    def _ignored(self) -> str:
        cause = causes.ignored_text(list(self.result.options), self.summary.entries[0].entrant)
        return f"{self.result.engine} played alike at every value tried. {cause}"
