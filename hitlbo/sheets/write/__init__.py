"""Runs to files that can be filled in and told back."""
