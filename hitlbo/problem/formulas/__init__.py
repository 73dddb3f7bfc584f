"""Values that are worked out and not measured: their arithmetic, their names, and their evaluation."""
