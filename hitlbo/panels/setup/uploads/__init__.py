"""Files that fill in the form: a sheet of old runs, a table of candidates, and earlier campaigns."""
