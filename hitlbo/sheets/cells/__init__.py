"""One cell at a time: its text, the number or word that it holds, and its unit."""
