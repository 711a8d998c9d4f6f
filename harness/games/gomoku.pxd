from harness.games.gomoku_lines cimport Lines
from harness.games.grid cimport Position

cdef str EMPTY
