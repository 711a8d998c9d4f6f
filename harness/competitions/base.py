"""What the runner asks of a competition."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.entrants.entrant import Entrant
from harness.referee.records import GameJob, Result

Group = Sequence[GameJob]
MOST_LIVE_ENGINES = 6  # in each worker; a larger field keeps only the two that are playing


class Competition:
    """Hands out jobs lazily, and takes their results in the same order.

    What it hands out depends only on those results, never on how many are in hand when it is asked. So it
    plays the same games at any concurrency, and resumes by being fed the stored results again.
    """

    kind: str
    most_games: int
    plan_digest = ""  # set where every job is known in advance
    rated_from = 0  # how many of its first games are no part of the standings

    def __init__(self, entrants: Sequence[Entrant], warnings: list[str]) -> None:
        self.entrants = list(entrants)
        self.warnings = warnings  # the runner shows them, and empties the list
        self.live_engines = max(2, len(entrants)) if len(entrants) <= MOST_LIVE_ENGINES else 2
        self.finished = False  # set to stop before `groups` runs out

    def groups(self) -> Iterator[Group | None]:
        """Jobs that belong on one worker, such as a round. None means that it needs a result first."""
        raise NotImplementedError

    def accept(self, jobs: Group, results: Sequence[Result]) -> None:
        raise NotImplementedError

    def probed(self) -> Sequence[Entrant]:
        """The engines to try before the first game."""
        return self.entrants

    def expected_games(self) -> int:
        return self.most_games

    def status(self) -> str:
        """A few words for the progress line."""
        return ""

    def outcome(self) -> dict[str, Any]:
        """What it has found so far, as JSON values."""
        return {}
