"""The Gomoku `alphabeta` engine."""
