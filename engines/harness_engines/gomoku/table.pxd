cimport cython

ctypedef unsigned long long Bits

cdef long NO_MOVE, WIN, LARGEST_BITS, DEEPEST
cdef Bits WORD, MIXER, searches
cdef Bits words[2 << 20]

@cython.final
cdef class Table:
    cdef Bits salt
    cdef long shift, value, depth, move
    cdef bint is_floor, is_ceiling

    cdef void empty(self, long most_nodes) noexcept
    @cython.locals(record=long)
    cdef bint probe(self, Bits key) noexcept
    cdef void store(self, Bits key, long value, long depth, long alpha, long beta, long move) noexcept
