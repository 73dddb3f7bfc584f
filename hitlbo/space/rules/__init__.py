"""The constraints and the known limits as arithmetic on points: check them, and move points until they obey."""
