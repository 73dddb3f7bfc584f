"""What guides the first runs: the results of earlier campaigns, and beliefs."""
