"""The record of a campaign: its events, the state they add up to, and the file that holds them."""
