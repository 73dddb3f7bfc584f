"""What each chart shows, as plain data, and its drawing as SVG. The panels draw the same data with bqplot."""
