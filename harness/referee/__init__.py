"""One game: a job in, a record out."""
