"""What a tuning needs of a search. A point has a figure for each option, with its first range as 0 to 1."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Axis(NamedTuple):
    start: float
    least: float
    most: float
    grain: float  # from one whole number to the next; 0 for a fraction
    is_guessed: bool = False  # 0 to 1 is only a guess at where to look


class Trial(NamedTuple):
    """Two points to play against each other."""

    plus: list[float]
    minus: list[float]


class Search(Protocol):
    """What it hands out depends on a fixed number of the earliest results, however many have come."""

    trials: int
    rounds_a_trial: int
    learnt: int  # how many trials `best` rests on

    @property
    def best(self) -> list[float]: ...

    def run(self) -> Iterator[Trial | None]:
        """None means that it needs a result first. Once this ends, `best` is final."""

    def add(self, played: Trial, leads: list[float]) -> None:
        """The oldest open trial, at the points that were played, with `plus`'s lead in each round, -1 to 1."""
