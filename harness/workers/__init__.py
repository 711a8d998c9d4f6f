"""The processes that play games, on this machine or on a cluster."""
