# cython: language_level=3, annotation_typing=False, infer_types=True, boundscheck=False, wraparound=False
"""The board, with every cell's shapes, each seat's threats and the score kept up to date move by move.

A slot is `4 * cell + direction`. Placing a stone logs the slots that it changes, and taking it back restores
them; scores and tallies have a frame for each ply instead.
"""

import cython

from harness_engines.gomoku.crossings import Crossings
from harness_engines.gomoku.shapes import Shapes
from harness_engines.gomoku.terms import (
    BLACK,
    CELLS,
    CLOSED_FOUR,
    EMPTY,
    FIVE,
    FOUL,
    FREESTYLE,
    KNOWN,
    MAX_PLY,
    NO_MOVE,
    OMOK,
    OPEN_FOUR,
    OPEN_THREE,
    REACH,
    SHAPES,
    STEPS,
    STRIDE,
    SUSPECT,
    WALL,
    WHITE,
)

ONE = 1  # as wide as a line
WORD = 2**64 - 1
MIXER = 0x9E3779B97F4A7C15
WHOLE_WINDOW = 0xFFFFF
INNER_WINDOW = 0x3FFFC  # where overlines win, the outermost cells change no shape

# The entry of each window under each rule, or 0. Compiled, it is static memory, paid for only where touched.
if not cython.compiled:
    from collections import defaultdict

    known_entries: dict[int, int] = defaultdict(int)


def line_of(cell: int, direction: int) -> int:
    row = cell >> 5
    column = cell & 31
    if direction < 2:
        return 32 + column if direction else row
    return 96 + column - row if direction == 2 else 128 + column + row


def place_in_line(cell: int, direction: int) -> int:
    return cell >> 5 if direction else cell & 31


def stone_key(cell: int, seat: int) -> int:
    key = (2 * cell + seat) * MIXER & WORD
    key = (key ^ key >> 29) * MIXER & WORD
    return (key ^ key >> 32) * MIXER & WORD


class Board:
    def __init__(self, size: int, crossings: Crossings, patterns: list[int], initiative: int) -> None:
        """`patterns` is the weight of each shape; the mover's side of the score counts `initiative` / 256."""
        self.size = size
        self.crossings = crossings
        self.rule = self.crossings.rule
        self.shapes = Shapes(self.rule)
        self.patterns = patterns
        self.initiative = initiative
        self.reach = REACH - 1 if self.rule == FREESTYLE else REACH
        self.window_mask = INNER_WINDOW if self.rule == FREESTYLE else WHOLE_WINDOW
        self.steps = STEPS
        self.digit = [SHAPES**power for power in range(5)]
        if not cython.compiled:  # C arrays start as zeros
            self.content = [0] * CELLS
            self.entries = [0] * (4 * CELLS)
            self.crossing = [0] * (2 * CELLS)  # for each cell, black's and then white's
            self.lines = [0] * 192  # two bits a cell
            self.rows = [0] * STRIDE  # a bit for each stone
            self.latest = [0] * 16  # for each seat and threat, the cell that last became one
            self.moves = [0] * MAX_PLY
            self.scores = [0] * (2 * MAX_PLY)
            self.tallies = [0] * (2 * MAX_PLY)
            self.log_start = [0] * MAX_PLY
            self.log = [0] * (40 * MAX_PLY)
        for seat in range(2):
            self.crossings.describe(seat * self.digit[4])

    def cell_at(self, index: int) -> int:
        """The cell that a state's text has at `index`."""
        return (index // self.size + REACH) * STRIDE + index % self.size + REACH

    def index_of(self, cell: int) -> int:
        return (cell // STRIDE - REACH) * self.size + cell % STRIDE - REACH

    def load(self, state: str) -> None:
        self.clear()
        self.turn = BLACK if state[self.size * self.size] == "x" else WHITE
        for index in range(self.size * self.size):
            cell = self.cell_at(index)
            content = EMPTY if state[index] == " " else BLACK if state[index] == "X" else WHITE
            self.toggle(cell, WALL ^ content)
            self.content[cell] = content
            self.crossing[2 * cell + BLACK] = 0
            self.crossing[2 * cell + WHITE] = self.digit[4]
            if content != EMPTY:
                self.stones += 1
                self.rows[cell >> 5] |= ONE << (cell & 31)
        for index in range(self.size * self.size):
            cell = self.cell_at(index)
            for direction in range(4):
                self.entries[4 * cell + direction] = KNOWN
                self.update(cell, direction, self.entry_at(cell, direction))

    def clear(self) -> None:
        self.ply = self.stones = self.logged = self.key = 0
        for cell in range(CELLS):
            self.content[cell] = WALL
        for index in range(192):
            self.lines[index] = WORD
        for index in range(STRIDE):
            self.rows[index] = 0
        for index in range(16):
            self.latest[index] = NO_MOVE
        for seat in range(2):
            self.scores[seat] = self.tallies[seat] = 0

    def place(self, cell: int) -> None:
        """The seat to move plays on an empty cell."""
        seat = self.turn
        self.moves[self.ply] = cell
        self.log_start[self.ply] = self.logged
        self.ply += 1
        frame = 2 * self.ply
        for side in range(2):
            crossing = self.crossing[2 * cell + side]
            self.scores[frame + side] = self.scores[frame - 2 + side] - self.crossings.empty_worth[crossing]
            self.tallies[frame + side] = self.tallies[frame - 2 + side] - self.crossings.tally[crossing]
        self.scores[frame + seat] += self.crossings.stone_worth[self.crossing[2 * cell + seat]]
        self.flip(cell, seat)
        self.stones += 1
        self.turn = 1 - seat
        for direction in range(4):
            self.scores[frame + seat] += self.patterns[self.pattern(cell, direction, seat)]
            self.update_line(cell, direction, 1)
            self.update_line(cell, direction, -1)

    def take_back(self) -> None:
        self.ply -= 1
        self.stones -= 1
        self.turn = 1 - self.turn
        self.flip(self.moves[self.ply], self.turn)
        start = self.log_start[self.ply]
        for index in range(start, self.logged):
            record = self.log[index]
            slot = record >> 48
            self.entries[slot] = record >> 32 & 0xFFFF
            self.crossing[2 * (slot >> 2)] = record >> 16 & 0xFFFF
            self.crossing[2 * (slot >> 2) + 1] = record & 0xFFFF
        self.logged = start

    def flip(self, cell: int, seat: int) -> None:
        """Adds the seat's stone or removes it, leaving the shapes as they were."""
        self.toggle(cell, EMPTY ^ seat)
        self.content[cell] ^= EMPTY ^ seat
        self.rows[cell >> 5] ^= ONE << (cell & 31)
        self.key ^= stone_key(cell, seat)

    def toggle(self, cell: int, bits: int) -> None:
        for direction in range(4):
            self.lines[line_of(cell, direction)] ^= bits << 2 * place_in_line(cell, direction)

    def update_line(self, cell: int, direction: int, way: int) -> None:
        line = self.lines[line_of(cell, direction)]
        place = place_in_line(cell, direction)
        step = way * self.steps[direction]
        for _ in range(self.reach):
            cell += step
            place += way
            if self.content[cell] == WALL:
                return
            entry = self.entry_in(line, place)
            slot = 4 * cell + direction
            old = self.entries[slot]
            if entry != old:
                black = self.crossing[2 * cell]
                self.log[self.logged] = slot << 48 | old << 32 | black << 16 | self.crossing[2 * cell + 1]
                self.logged += 1
                self.update(cell, direction, entry)

    def update(self, cell: int, direction: int, entry: int) -> None:
        """Gives a slot a new entry, and carries the change into the scores and tallies."""
        crossings = self.crossings
        old = self.entries[4 * cell + direction]
        self.entries[4 * cell + direction] = entry
        content = self.content[cell]
        for seat in range(2):
            before = self.crossing[2 * cell + seat]
            after = before + ((entry >> 4 * seat & 15) - (old >> 4 * seat & 15)) * self.digit[direction]
            self.crossing[2 * cell + seat] = after
            if not crossings.attack[after]:
                crossings.describe(after)
            frame = 2 * self.ply + seat
            if content == EMPTY:
                self.scores[frame] += crossings.empty_worth[after] - crossings.empty_worth[before]
                self.tallies[frame] += crossings.tally[after] - crossings.tally[before]
                self.latest[8 * seat + crossings.threat[after]] = cell
            elif content == seat:
                field = 8 + 4 * seat
                self.scores[frame] += self.patterns[entry >> field & 7] - self.patterns[old >> field & 7]
                self.scores[frame] += crossings.stone_worth[after] - crossings.stone_worth[before]

    def entry_in(self, line: int, place: int) -> int:
        around = line >> 2 * (place - REACH)
        window = (around & 0x3FF | around >> 2 & 0xFFC00) & self.window_mask
        index = self.rule << 20 | window
        if not known_entries[index]:
            known_entries[index] = self.shapes.entry(window)
        return known_entries[index]

    def entry_at(self, cell: int, direction: int) -> int:
        return self.entry_in(self.lines[line_of(cell, direction)], place_in_line(cell, direction))

    def shape(self, cell: int, direction: int, seat: int) -> int:
        return self.entries[4 * cell + direction] >> 4 * seat & 15

    def pattern(self, cell: int, direction: int, seat: int) -> int:
        """The pattern that the seat's stone on `cell` is counted for."""
        return self.entries[4 * cell + direction] >> (8 + 4 * seat) & 7

    def threat(self, cell: int, seat: int) -> int:
        return self.crossings.threat[self.crossing[2 * cell + seat]]

    def count(self, seat: int, threat: int) -> int:
        """How many empty cells would make this threat for the seat."""
        return self.tallies[2 * self.ply + seat] >> 9 * (threat - 1) & 511

    def has_at_least(self, seat: int, threat: int) -> bool:
        return self.tallies[2 * self.ply + seat] >> 9 * (threat - 1) != 0

    def find(self, seat: int, threat: int) -> int:
        """An empty cell that would make this threat for the seat, or NO_MOVE."""
        cell = self.latest[8 * seat + threat]
        if self.content[cell] == EMPTY and self.threat(cell, seat) == threat:
            return cell
        for row in range(REACH, REACH + self.size):
            for cell in range(row * STRIDE + REACH, row * STRIDE + REACH + self.size):
                if self.threat(cell, seat) == threat and self.content[cell] == EMPTY:
                    self.latest[8 * seat + threat] = cell
                    return cell
        return NO_MOVE

    def score(self) -> int:
        """The static score, from the mover's side."""
        frame = 2 * self.ply
        return (self.scores[frame + self.turn] * self.initiative >> 8) - self.scores[frame + 1 - self.turn]

    def can_move(self) -> bool:
        if self.size * self.size - self.stones > self.count(self.turn, SUSPECT):
            return True
        for index in range(self.size * self.size):
            cell = self.cell_at(index)
            if self.content[cell] == EMPTY and not self.is_forbidden(cell):
                return True
        return False

    def is_forbidden(self, cell: int) -> bool:
        """Whether the seat to move may not play on this empty cell."""
        if self.threat(cell, self.turn) != SUSPECT:
            return False
        return self.rule == OMOK or not self.may_play_on(cell)

    def may_play_on(self, cell: int) -> bool:
        """Whether renju lets black play here, and play goes on. It reads `lines` alone, so it can recurse."""
        fours = threes = 0
        for direction in range(4):
            shape = self.entry_at(cell, direction) & 15
            if shape in (FIVE, FOUL):
                return False
            fours += shape in (CLOSED_FOUR, OPEN_FOUR)
            threes += shape == OPEN_THREE
        if fours >= 2 or threes < 2:
            return fours < 2
        self.flip(cell, BLACK)
        threes = 0
        for direction in range(4):
            if self.entry_at(cell, direction) & 15 == OPEN_THREE:
                threes += self.straightens(cell, direction, 1) or self.straightens(cell, direction, -1)
        self.flip(cell, BLACK)
        return threes < 2

    def straightens(self, cell: int, direction: int, way: int) -> bool:
        """Whether black may make this stone's three an open four, at the first gap on one side of it."""
        while self.content[cell] == BLACK:
            cell += way * self.steps[direction]
        if self.content[cell] != EMPTY or self.entry_at(cell, direction) & 15 != OPEN_FOUR:
            return False
        return self.may_play_on(cell)
