"""Handing out runs: choosing them, giving them ids and wells, and writing the work sheet."""
