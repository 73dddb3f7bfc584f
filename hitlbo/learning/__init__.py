"""Copying the results of an earlier campaign into this one, to be learned from."""
