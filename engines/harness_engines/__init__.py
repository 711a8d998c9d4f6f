"""The bundled engines, and a helper for writing your own in Python."""
