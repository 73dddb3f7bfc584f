"""Putting the record right: amendments to a run, undo, and revisions of the plan."""
