"""`warm: true`: each move of a Python bot is forked from an interpreter that has imported its libraries."""
