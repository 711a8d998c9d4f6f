"""A table by points and tiebreaks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

TIEBREAKS = ("head-to-head", "buchholz", "sonneborn-berger", "margin")
Places = list[list[int]]  # best first; those in one place are truly tied


class Scoring(NamedTuple):
    points: tuple[float, float, float] = (0.0, 0.5, 1.0)  # for a lost, a drawn and a won game
    tiebreaks: tuple[str, ...] = ()


class League:
    """A bye counts as a pairing in which every game was won, against a rival with one's own points, as in chess."""

    def __init__(self, members: Iterable[int], scoring: Scoring, games_a_pairing: int) -> None:
        self.scoring, self._games_a_pairing = scoring, games_a_pairing
        self.records: dict[int, dict[int, list[int]]] = {
            member: {} for member in members
        }  # losses, draws, wins
        self.byes = dict.fromkeys(self.records, 0)
        self._margins = {member: [0.0, 0] for member in self.records}  # their sum, and how many

    def add(self, one: int, other: int, half_points: int, count: int = 1) -> None:
        """Games in which `one` took so much."""
        self.records[one].setdefault(other, [0, 0, 0])[half_points] += count
        self.records[other].setdefault(one, [0, 0, 0])[2 - half_points] += count

    def add_margin(self, member: int, margin: float | None) -> None:
        if margin is not None:
            self._margins[member][0] += margin
            self._margins[member][1] += 1

    def bye_points(self, member: int) -> float:
        return self.byes[member] * self._games_a_pairing * self.scoring.points[2]

    def points(self) -> dict[int, float]:
        return {
            member: round(self.bye_points(member) + sum(map(self.worth, rivals.values())), 6)
            for member, rivals in self.records.items()
        }

    def worth(self, record: Sequence[int]) -> float:
        return sum(count * points for count, points in zip(record, self.scoring.points, strict=True))

    def places(self, tiebreaks: Sequence[str] | None = None) -> Places:
        """Each tiebreak splits those whom all before it left level. Within a place the members keep their order."""
        points = self.points()
        places = _split([list(self.records)], lambda member, _: points[member])
        for name in self.scoring.tiebreaks if tiebreaks is None else tiebreaks:
            places = _split(places, self._tiebreak(name, points))
        return places

    def _tiebreak(self, name: str, points: Mapping[int, float]) -> Callable[[int, list[int]], float]:
        def head_to_head(member: int, level: list[int]) -> float:
            """It says nothing unless they have all met, and as often."""
            games = {
                sum(self.records[one].get(other, ())) for one in level for other in level if other != one
            }
            rivals = (self.records[member][other] for other in level if other != member)
            return sum(map(self.worth, rivals)) if len(games) == 1 and games != {0} else 0.0

        def rivals_points(member: int, weight: Callable[[list[int]], float]) -> float:
            met = sum(weight(record) * points[rival] for rival, record in self.records[member].items())
            return met + self.byes[member] * self._games_a_pairing * points[member]

        def margin(member: int, _: list[int]) -> float:
            return self._margins[member][0] / max(1, self._margins[member][1])

        return {
            "head-to-head": head_to_head,
            "buchholz": lambda member, _: rivals_points(member, sum),
            "sonneborn-berger": lambda member, _: rivals_points(
                member, lambda record: record[1] / 2 + record[2]
            ),
            "margin": margin,
        }[name]


def ranks_of(places: Places) -> dict[int, int]:
    """As in 1, 2, 2, 4; best first."""
    ranks: dict[int, int] = {}
    for place in places:
        ranks |= dict.fromkeys(place, len(ranks) + 1)
    return ranks


def _split(places: Places, figure: Callable[[int, list[int]], float]) -> Places:
    finer: Places = []
    for place in places:
        keys = (
            {member: -round(figure(member, place), 6) for member in place}
            if len(place) > 1
            else {place[0]: 0.0}
        )
        finer += [list(level) for _, level in groupby(sorted(place, key=keys.__getitem__), keys.__getitem__)]
    return finer
