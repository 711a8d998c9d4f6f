"""What to play next, and what the results mean. None of it does any I/O."""
