"""A table of the only runs that can be done: its rows, and the parameters read off its columns."""
