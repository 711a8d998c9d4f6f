"""`harness play`: people and engines at one board."""
