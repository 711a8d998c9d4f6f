"""Pure arithmetic. docs/methods.md explains each method."""
