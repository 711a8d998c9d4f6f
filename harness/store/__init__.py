"""The SQLite file that keeps a folder's games. One process writes it; any number may read it meanwhile."""
