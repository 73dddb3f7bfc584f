"""From a file to rows in a campaign's own words.

file -> `Grid` for each sheet -> the `Block` under the best header -> a `Layout` of its columns -> a `Table` of `Row`s
"""
