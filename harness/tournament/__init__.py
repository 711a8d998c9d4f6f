"""From a config to stored games: competitions, the one runner, and its workers."""
