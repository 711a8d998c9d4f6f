"""How a move is asked of a process, and how that process is contained."""
