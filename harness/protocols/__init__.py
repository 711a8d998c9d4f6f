"""How a move is asked of an engine: a module for each wire format."""
