"""Readings that are more likely an accident than the truth: duds, misplaced decimal points and strays."""
