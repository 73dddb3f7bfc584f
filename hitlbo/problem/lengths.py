"""How many runs a campaign may need, as benchmarks/decisions measured on simulated labs. The manual has this table."""

MOST_PARAMETERS = (3, 5, 7, 12)
BATCHES = (1, 4, 8, 24)
