# cython: language_level=3, annotation_typing=False, infer_types=True, boundscheck=False, wraparound=False
"""Alpha-beta with iterative deepening. Values are the mover's, and a node is a move made.

Unless `selective`, every shortcut here keeps the value of plain minimax over the cells near stones.
"""

from time import monotonic

import cython

from harness_engines.gomoku.board import Board
from harness_engines.gomoku.moves import Moves
from harness_engines.gomoku.table import Table
from harness_engines.gomoku.terms import (
    DECIDED,
    FOUR_AND_MORE,
    FOUR_AND_THREE,
    LONE_FOUR,
    MAX_PLY,
    NO_MOVE,
    QUIET,
    TWO_THREES,
    UNSTOPPABLE,
    WIN,
    WINNING,
)

NODES_PER_CLOCK_CHECK = 512 if cython.compiled else 2
UNLIMITED = 2**62

PLY = 4  # depth is kept in quarters, so that a forced reply can cost less than a free move
DEFENCE_COST = 2
DEFENCE_FLOOR = 4  # how far past the horizon a three is still answered
LEAST_WIDTH = 4  # the quiet moves tried at the horizon
WIDTH_GROWTH = 8
REDUCTION = 8
FUTILITY = 16
RAZOR = 24
FOUR_COST = 4
FOUR_WIDTH = 3
PV_RELIEF = 2
NO_HINT_COST = 0


class Search:
    def __init__(self, board: Board, selective: bool, margin: int) -> None:
        self.board = board
        self.moves = Moves(board)
        self.table = Table()
        self.selective = selective
        self.margin = margin
        self.logarithm = [(number**4).bit_length() - 1 for number in range(1, 65)]

    def run(self, state: str, max_depth: int, max_nodes: int, seconds: float) -> None:
        """Sets `best_move`, `best_value`, `depth` and `nodes`, for a game that is not over."""
        self.deadline = monotonic() + seconds
        board = self.board
        board.load(state)
        self.node_limit = max_nodes or UNLIMITED
        self.next_check = min(self.node_limit, NODES_PER_CLOCK_CHECK)
        self.nodes = self.depth = 0
        self.stopped = False
        self.best_value = board.score()
        if board.count(board.turn, WINNING):
            self.best_move = board.find(board.turn, WINNING)
            self.best_value = WIN - board.stones - 1
            self.depth = 1
            return
        if not board.stones:
            self.best_move = board.cell_at(board.size // 2 * (board.size + 1))
            return
        self.table.empty(min(self.node_limit, 1 << min(4 * max_depth + 4, 30)))
        self.moves.forget()
        self.best_move = self.first_move(NO_MOVE)
        has_choice = not self.selective or self.moves.pop() != NO_MOVE
        for depth in range(1, min(max_depth, board.size * board.size - board.stones) + 1):
            self.try_moves(depth * PLY, -WIN, WIN, self.best_move)
            if self.stopped:
                return
            self.depth = depth
            if abs(self.best_value) > DECIDED or not has_choice:
                return

    def plies_to_end(self) -> int:
        """How soon `best_value` says that the game is won or lost; 0 if it does not."""
        return WIN - abs(self.best_value) - self.board.stones if abs(self.best_value) > DECIDED else 0

    def play(self, cell: int) -> bool:
        """Makes the move, unless the nodes or the time have run out."""
        if self.nodes >= self.next_check:
            if self.stopped or self.nodes >= self.node_limit or monotonic() >= self.deadline:
                self.stopped = True
                return False
            self.next_check = min(self.node_limit, self.nodes + NODES_PER_CLOCK_CHECK)
        self.nodes += 1
        self.board.place(cell)
        return True

    def expand(self, depth: int, alpha: int, beta: int) -> int:
        """The position's value, or a bound on it outside the window. Meaningless once `stopped`."""
        board = self.board
        seat = board.turn
        if not board.can_move():
            return 0
        if (depth <= 0 and not self.selective) or board.ply >= MAX_PLY - 2:
            return board.score()
        if board.count(seat, WINNING):
            return WIN - board.stones - 1
        if self.selective:
            if board.count(1 - seat, WINNING):
                return self.block_four(depth, alpha, beta)
            if board.count(seat, UNSTOPPABLE):
                return WIN - board.stones - 3
            threatened = board.count(1 - seat, UNSTOPPABLE) > 0
            if depth <= (-DEFENCE_FLOOR if threatened else 0):
                return self.settle(beta)
            if not threatened and beta - alpha == 1 and abs(beta) < DECIDED:
                score = board.score()
                if score - (self.margin * depth * FUTILITY >> 6) >= beta:
                    return score
                if score + (self.margin * depth * RAZOR >> 6) < alpha:
                    return self.settle(beta)

        table = self.table
        if table.probe(board.key) and (table.depth >= depth or abs(table.value) > DECIDED):
            value = table.value
            if (table.is_floor and value >= beta) or (table.is_ceiling and value <= alpha):
                return value
        favourite = table.move
        if self.selective and favourite == NO_MOVE:
            value = self.win_by_fours(NO_MOVE)
            if value:
                return value
            if depth > 2 * PLY:
                depth -= NO_HINT_COST
        return self.try_moves(depth, alpha, beta, favourite)

    def try_moves(self, depth: int, alpha: int, beta: int, favourite: int) -> int:
        board = self.board
        seat = board.turn
        threatened = self.selective and board.has_at_least(1 - seat, UNSTOPPABLE)
        width = LEAST_WIDTH + (max(depth, 0) * WIDTH_GROWTH >> 4)
        best = -WIN
        best_move = NO_MOVE
        tried = 0
        cell = self.first_move(favourite)
        while cell != NO_MOVE:
            threat = board.threat(cell, seat)
            cost = PLY
            reduction = 0
            if threatened:
                cost = FOUR_COST if threat >= LONE_FOUR else DEFENCE_COST
                if threat == LONE_FOUR and tried >= FOUR_WIDTH and best > -DECIDED and board.ply:
                    cell = self.moves.pop()
                    continue
            elif self.selective and tried:
                if tried >= width and best > -DECIDED and board.ply:
                    break
                if threat != TWO_THREES and threat < FOUR_AND_THREE:
                    reduction = (
                        self.logarithm[min(tried, 63)] * self.logarithm[min(depth >> 2, 63)] * REDUCTION >> 7
                    )
                    if beta - alpha > 1:
                        reduction = max(reduction - PV_RELIEF, 0)
            if not self.play(cell):
                return 0
            value = self.value_of_move(depth - cost, reduction, max(alpha, best), beta, tried == 0)
            board.take_back()
            if self.stopped:
                return 0
            tried += 1
            if value > best:
                best = value
                if value > alpha:
                    best_move = cell
                if not board.ply:
                    self.best_move = cell
                    self.best_value = value
                if value >= beta:
                    self.moves.killers[board.ply] = cell
                    break
            cell = self.moves.pop()
        self.table.store(board.key, best, depth, alpha, beta, best_move or favourite)
        return best

    def value_of_move(self, depth: int, reduction: int, alpha: int, beta: int, is_first: bool) -> int:
        """Searches the move just made. A later move must first show, cheaply, that it beats `alpha`."""
        if not is_first:
            value = -self.expand(depth - reduction, -alpha - 1, -alpha)
            if value > alpha and reduction and depth > 0:
                value = -self.expand(depth, -alpha - 1, -alpha)
            if value <= alpha or value >= beta:
                return value
        return -self.expand(depth, -beta, -alpha)

    def first_move(self, favourite: int) -> int:
        """Lists this ply's moves, and takes the first. There is one, since the game is not over."""
        moves = self.moves
        moves.start(favourite)
        if self.selective and self.board.has_at_least(1 - self.board.turn, UNSTOPPABLE):
            moves.add_defences()
        else:
            moves.add_near_stones(QUIET)
        cell = moves.pop()
        if cell == NO_MOVE:  # all of those are forbidden
            moves.add_everywhere()
            cell = moves.pop()
        return cell

    def block_four(self, depth: int, alpha: int, beta: int) -> int:
        board = self.board
        cell = board.find(1 - board.turn, WINNING)
        if board.count(1 - board.turn, WINNING) > 1 or board.is_forbidden(cell):
            return board.stones + 2 - WIN
        if not self.play(cell):
            return 0
        value = -self.expand(depth, -beta, -alpha)
        board.take_back()
        return value

    def settle(self, beta: int) -> int:
        """The value at the horizon: the static score, unless the mover wins by fours."""
        score = self.board.score()
        return score if score >= beta else self.win_by_fours(NO_MOVE) or score

    def win_by_fours(self, last_four: int) -> int:
        """The value of a win by one four after another, or 0 if none is found. Neither seat has a four."""
        board = self.board
        if board.count(board.turn, UNSTOPPABLE):
            return WIN - board.stones - 3
        if not board.has_at_least(board.turn, FOUR_AND_MORE) or board.ply >= MAX_PLY - 4:
            return 0
        self.moves.start(NO_MOVE)
        if last_four == NO_MOVE:
            self.moves.add_near_stones(FOUR_AND_MORE)
        else:
            self.moves.add_fours_in_line_with(last_four)
        while (cell := self.moves.pop()) != NO_MOVE:
            value = self.win_from_four(cell)
            if value or self.stopped:
                return value
        return 0

    def win_from_four(self, cell: int) -> int:
        """As `win_by_fours`, starting with the four that `cell` makes."""
        board = self.board
        seat = board.turn
        if not self.play(cell):
            return 0
        value = 0
        block = board.find(seat, WINNING)
        if board.count(seat, WINNING) > 1 or board.is_forbidden(block):
            value = WIN - board.stones - 2 if board.can_move() else 0
        elif board.threat(block, 1 - seat) < UNSTOPPABLE and self.play(block):
            if not board.count(1 - seat, WINNING):
                value = self.win_by_fours(cell)
            elif board.count(1 - seat, WINNING) == 1 and board.ply < MAX_PLY - 4:
                answer = board.find(1 - seat, WINNING)  # the block made a four, to be blocked with another
                if board.threat(answer, seat) >= LONE_FOUR:
                    value = self.win_from_four(answer)
            board.take_back()
        board.take_back()
        return value
