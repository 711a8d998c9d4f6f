"""Gets entrants ready to play: builds, and kept copies of git revisions."""
