"""The ways in which readers lay their readings out. Each file finds every set of readings of its kind in a sheet."""
