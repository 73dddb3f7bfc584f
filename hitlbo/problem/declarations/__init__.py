"""What a person writes. Each declaration checks its own arguments, and `define` checks them against each other."""
