"""One execution of a config: its builds, its probe, the runner, and the dry run."""
