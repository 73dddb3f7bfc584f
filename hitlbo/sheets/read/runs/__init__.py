"""A table to rows in a campaign's own names, units and levels."""
