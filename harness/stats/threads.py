"""Loads numpy for sums that are too small to gain from its threads."""

import os

_THREADS = "OPENBLAS_NUM_THREADS"


def import_numpy() -> None:
    """On one thread, which takes no core from a game and sums alike everywhere. Engines keep their own setting."""
    users = os.environ.get(_THREADS)
    os.environ[_THREADS] = "1"
    try:
        import numpy  # noqa: F401
    finally:
        if users is None:
            del os.environ[_THREADS]
        else:
            os.environ[_THREADS] = users
