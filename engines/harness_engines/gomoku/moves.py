# cython: language_level=3, annotation_typing=False, infer_types=True, boundscheck=False, wraparound=False
"""The moves worth trying in a position, handed out most promising first. Each ply has its own list."""

import cython

from harness_engines.gomoku.board import Board
from harness_engines.gomoku.terms import (
    CLOSED_FOUR,
    EMPTY,
    FOUR_AND_MORE,
    LONE_FOUR,
    MAX_PLY,
    NO_MOVE,
    REACH,
    STRIDE,
    UNSTOPPABLE,
    WINNING,
)

ROOM = 512  # for the moves of one ply
ONE = 1
FIRST = 2**20  # more than any move's own appeal
KILLER_APPEAL = 60


class Moves:
    def __init__(self, board: Board) -> None:
        self.board = board
        if not cython.compiled:  # C arrays start as zeros
            self.ranked = [0] * (ROOM * MAX_PLY)  # a move's appeal, above ten bits for its cell
            self.left = [0] * MAX_PLY
            self.killers = [0] * MAX_PLY  # the move that last cut the search short
            self.bit_index = [0] * 37
        # Powers of two differ modulo 37, which finds a lone bit's place in a row.
        for column in range(STRIDE):
            self.bit_index[(ONE << column) % 37] = column

    def forget(self) -> None:
        for ply in range(MAX_PLY):
            self.killers[ply] = NO_MOVE

    def start(self, favourite: int) -> None:
        """Empties this ply's list. If `favourite` is added, it comes out first."""
        self.left[self.board.ply] = 0
        self.favourite = favourite

    def add(self, cell: int) -> None:
        board = self.board
        appeal = board.crossings.attack[board.crossing[2 * cell + board.turn]]
        appeal += board.crossings.defence[board.crossing[2 * cell + 1 - board.turn]]
        if cell == self.favourite:
            appeal = FIRST
        elif cell == self.killers[board.ply]:
            appeal += KILLER_APPEAL
        self.ranked[board.ply * ROOM + self.left[board.ply]] = appeal << 10 | cell
        self.left[board.ply] += 1

    def pop(self) -> int:
        """The best legal move left in this ply's list, or NO_MOVE."""
        ply = self.board.ply
        first = ply * ROOM
        while self.left[ply]:
            self.left[ply] -= 1
            last = first + self.left[ply]
            best = 0
            for index in range(first, last + 1):
                best = max(best, self.ranked[index])
            index = first
            while self.ranked[index] != best:
                index += 1
            self.ranked[index] = self.ranked[last]
            if not self.board.is_forbidden(best & 1023):
                return best & 1023
        return NO_MOVE

    def add_near_stones(self, least_threat: int) -> None:
        """The empty cells within two rows and columns of a stone that would make at least this threat."""
        board = self.board
        on_board = ((ONE << board.size) - 1) << REACH
        for row in range(REACH, REACH + board.size):
            near = 0
            for other in range(row - 2, row + 3):
                near |= board.rows[other]
            near |= near << 1 | near >> 1
            near = (near | near << 1 | near >> 1) & on_board & ~board.rows[row]
            while near:
                cell = row * STRIDE + self.bit_index[(near & -near) % 37]
                near &= near - 1
                if board.crossings.threat[board.crossing[2 * cell + board.turn]] >= least_threat:
                    self.add(cell)

    def add_everywhere(self) -> None:
        for index in range(self.board.size * self.board.size):
            cell = self.board.cell_at(index)
            if self.board.content[cell] == EMPTY:
                self.add(cell)

    def add_fours_in_line_with(self, origin: int) -> None:
        """The fours that could carry on an attack whose last stone is on `origin`."""
        board = self.board
        for direction in range(4):
            for distance in range(-4, 5):
                cell = origin + distance * board.steps[direction]
                if board.content[cell] == EMPTY and board.threat(cell, board.turn) >= FOUR_AND_MORE:
                    self.add(cell)

    def add_defences(self) -> None:
        """Against a four, its block; against an unstoppable four to come, what spoils it, and every four."""
        board = self.board
        seat = board.turn
        if board.count(1 - seat, WINNING):
            self.add(board.find(1 - seat, WINNING))
            return
        if board.has_at_least(seat, LONE_FOUR):
            self.add_near_stones(LONE_FOUR)
        danger = board.find(1 - seat, UNSTOPPABLE)
        if board.threat(danger, seat) < LONE_FOUR:
            self.add(danger)
        for direction in range(4):
            if board.shape(danger, direction, 1 - seat) < CLOSED_FOUR:
                continue
            for distance in range(-4, 5):
                cell = danger + distance * board.steps[direction]
                if (
                    distance
                    and board.content[cell] == EMPTY
                    and board.shape(cell, direction, 1 - seat) >= CLOSED_FOUR
                    and board.threat(cell, seat) < LONE_FOUR
                ):
                    self.add(cell)
