"""Made-up results with known strengths."""

from itertools import combinations

import numpy as np

from harness.stats.elo import expected_score
from harness.stats.samples import GAME, Samples


def samples_of(rows, entrants):
    """Each row is (first, second, the first's half-points, round, fingerprint), and may add an opening."""
    return Samples(np.array([(*row, row[3])[:6] for row in rows], GAME), entrants)


def simulate(chance, elos, rounds, *, advantage=0, pairings=None, cycle=None, shared_luck=0.0):
    """With `cycle`, engines are deterministic and the openings repeat after that many rounds.

    `shared_luck` is how often an engine's result on an opening is the same draw whoever it meets.
    """
    rows, distinct = [], cycle or rounds
    own_luck = chance.random((len(elos), distinct, 2))
    for a, b in pairings or combinations(range(len(elos)), 2):
        luck = np.where(chance.random((distinct, 2)) < shared_luck, own_luck[a], chance.random((distinct, 2)))
        prints = chance.integers(2**62, size=(distinct, 2))
        for leg, (first, second) in enumerate([(a, b), (b, a)]):
            won = luck[:, leg] < expected_score(elos[first] - elos[second] + advantage)
            rows += [
                (first, second, 2 * won[n % distinct], n, prints[n % distinct, leg], n % distinct)
                for n in range(rounds)
            ]
    return samples_of(rows, len(elos))
