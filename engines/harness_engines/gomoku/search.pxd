cimport cython

from harness_engines.gomoku.board cimport Board
from harness_engines.gomoku.moves cimport Moves
from harness_engines.gomoku.table cimport Table

cdef long WIN, DECIDED, MAX_PLY, NO_MOVE, NODES_PER_CLOCK_CHECK, UNLIMITED
cdef long QUIET, SUSPECT, TWO_THREES, LONE_FOUR, FOUR_AND_MORE, FOUR_AND_THREE, UNSTOPPABLE, WINNING
cdef long DEEPEST, PLY, THREE_COST, DEFENCE_FLOOR, LEAST_WIDTH, WIDTH_PER_PLY, ROOT_WIDTH, DELAYING_WIDTH
cdef long QUIET_REDUCTION, DEFENCE_REDUCTION

@cython.final
cdef class Search:
    cdef Board board
    cdef Moves moves
    cdef Table table
    cdef bint selective, stopped
    cdef long margin, node_limit, next_check
    cdef long logarithm[64]
    cdef double deadline
    cdef readonly long best_move, best_value, depth, nodes

    cpdef run(self, str state, long max_depth, long max_nodes, double seconds)
    cdef bint play(self, long cell) except -1
    cdef long expand(self, long depth, long alpha, long beta) except? -1
    cdef long swing(self, long depth) noexcept
    cdef bint may_make_four(self, long seat) noexcept
    cdef long try_moves(self, long depth, long alpha, long beta, long favourite) except? -1
    cdef long reduction_for(self, long threat, long tried, long depth, bint is_main_line) noexcept
    cdef long value_of_move(self, long depth, long reduction, long alpha, long beta, bint is_first) except? -1
    cdef long first_move(self, long favourite) noexcept
    cdef long block_four(self, long depth, long alpha, long beta) except? -1
    cdef long settle(self, long beta) except? -1
    cdef long win_by_fours(self, long last_four) except -1
    cdef long win_from_four(self, long cell) except -1
