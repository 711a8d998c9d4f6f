"""What `book` found. Its games say nothing of the judges."""

from harness.competitions.book import BookResult
from harness.reports.presenters.standings import Presenter
from harness.text import counted


class BookPresenter(Presenter[BookResult]):
    def verdict(self) -> str:
        kept = f"{counted(self.result.openings, 'opening')} kept of {counted(self.result.candidates, 'candidate')}."
        return kept if self.summary.run.finished else f"So far: {kept}"
