"""A path, an upload or pasted text to a grid of cells for each sheet."""
