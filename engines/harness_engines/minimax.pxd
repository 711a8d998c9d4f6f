cimport cython

cdef bytes WINNING

@cython.locals(best=int, cell=int)
cdef int value(int mover, int other, int empty, dict known) except? -99
