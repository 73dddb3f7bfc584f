"""A first guess at a campaign, from a table of old runs."""
