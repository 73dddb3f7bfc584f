"""How good are the decisions that a campaign ends in? Each part gives the figures of one seed, by their names."""
