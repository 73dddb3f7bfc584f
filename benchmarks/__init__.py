"""Measurements of hitlbo against its peers. Run each from the top of the checkout: python -m benchmarks.NAME --help."""
