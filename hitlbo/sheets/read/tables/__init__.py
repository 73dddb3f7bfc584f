"""Finding a table in a grid, by its looks alone."""
