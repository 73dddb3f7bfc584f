"""What deserves a warning in results that are recorded all the same."""
