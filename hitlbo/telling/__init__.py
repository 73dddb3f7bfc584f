"""Rows to runs: read them, match each to a run, check the values, and give a receipt."""
