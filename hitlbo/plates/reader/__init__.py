"""A plate reader's export to a value for each well."""
