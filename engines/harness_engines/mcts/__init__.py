"""Monte Carlo tree search for the three bundled games."""
