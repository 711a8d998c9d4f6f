"""Alpha-beta for Order and Chaos."""
