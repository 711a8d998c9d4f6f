"""Reads a config, and checks all that can be checked before the first game."""
