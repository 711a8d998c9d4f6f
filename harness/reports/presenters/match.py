"""What a comparison and a tuning share: a test of entrant 0 against entrant 1 gives the verdict."""

from collections.abc import Sequence

from harness.reports.presenters.standings import Presenter, Result
from harness.reports.table import Table

_EARLY_STOP_RISK = 0.002  # for ratings taken where a sequential test happened to stop


class MatchPresenter(Presenter[Result]):
    def annotated(self, standings: Table) -> Table:
        note = "These ratings allow for the seat, and the verdict's Elo is from the score alone."
        return standings._replace(note=f"{standings.note} {note}")

    def _has_won(self) -> bool:
        raise NotImplementedError

    def _contending(self) -> Sequence[int]:
        """Only its test can put the candidate ahead."""
        if self._has_won():
            return [0]
        summary = self.summary
        is_behind = summary.run.finished and summary.ratings.contenders(risk=_EARLY_STOP_RISK) == [1]
        return [1] if is_behind else [0, 1]
