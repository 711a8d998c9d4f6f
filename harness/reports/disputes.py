"""The warning about games of Go whose result the engines' counts did not bear out."""

from collections.abc import Iterable, Iterator

from harness.processes.faults import Reason
from harness.store.reader import Losses
from harness.text import counted


def disputes(losses: Iterable[Losses]) -> Iterator[str]:
    games = sum(kind.games for kind in losses if kind.reason == Reason.DISPUTED)
    if games:
        yield (
            f"the count of {counted(games, 'game')} is disputed, so the stored result may be wrong; one with no"
            " result counts as a draw. `harness games DIR --reason disputed` shows each engine's view."
            " Have the engines capture all dead stones before they pass."
        )
