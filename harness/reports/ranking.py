"""The order of the standings: by rating, or by the competition's own rules where it has them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.competitions.base import CompetitionResult
from harness.stats.league import League, Scoring, ranks_of
from harness.stats.margins import Margin
from harness.stats.ratings import Ratings
from harness.stats.samples import Array


class Ranking(NamedTuple):
    ranks: dict[int, int]  # by entrant, best first
    points: Sequence[float]
    is_by_rating: bool


def ranking_of(
    result: CompetitionResult,
    scoring: Scoring | None,
    names: Sequence[str],
    outcomes: Array,
    ratings: Ratings,
    margins: Sequence[Margin],
) -> Ranking:
    records = outcomes.sum(axis=1) + outcomes.sum(axis=0)[:, ::-1]
    points = (records @ np.array((scoring or Scoring()).points)).round(6).tolist()
    if standing := result.standing():
        places, bye_points = standing
        numbers = {name: number for number, name in enumerate(names)}
        points = [own + bye_points.get(name, 0) for own, name in zip(points, names, strict=True)]
        return Ranking(ranks_of([[numbers[name] for name in place] for place in places]), points, False)
    if scoring is None:
        return Ranking(ranks_of(ratings.places()), points, True)
    league = League(range(len(names)), scoring, 0)
    for first, second, half_points in np.argwhere(outcomes).tolist():
        league.add(first, second, half_points, int(outcomes[first, second, half_points]))
    for number, margin in enumerate(margins):
        league.add_margin(number, margin.mean)
    return Ranking(ranks_of(league.places()), points, False)
