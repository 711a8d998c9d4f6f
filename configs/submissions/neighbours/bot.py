"""Plays beside the most pieces of one kind: Order adds to them, and Chaos spoils them."""

import sys

cells, seat = sys.argv[-1][:36], sys.argv[-1][36]


def company(piece: str, cell: int) -> int:
    near = (other for other in range(36) if abs(other // 6 - cell // 6) < 2 and abs(other % 6 - cell % 6) < 2)
    return sum(cells[other] == piece for other in near)


_, piece, cell = max((company(p, n), p, n) for p in "XO" for n in range(36) if cells[n] == " ")
print(f"{piece if seat == 'o' else 'XO'.replace(piece, '')}{cell:02}")
