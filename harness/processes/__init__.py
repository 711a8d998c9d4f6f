"""Starting, watching, pinning, sandboxing and ending an engine's process tree."""
