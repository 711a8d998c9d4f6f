"""Tables, exports and the HTML page, all derived from the store."""
