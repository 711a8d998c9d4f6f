"""`harness check`: does an engine, or a game, behave?"""
