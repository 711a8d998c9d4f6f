cimport cython

from harness.protocols.connection cimport Player

cdef long NO_CLOCK

@cython.final
cdef class _Match:
    cdef public object job, game, info_lines
    cdef public list players, history, times
    cdef public tuple times_by_seat
    cdef public int seat

    @cython.locals(player=Player, ply=long, seat=int, move_ms=long, clock_ms=long, round_seed=cython.longlong)
    cdef play(self)

@cython.locals(match=_Match)
cdef _play_once(job, game, engines, log)

cdef _checked(play, state, str move, Player player)
cpdef long move_seed(long long round_seed, long long ply)
