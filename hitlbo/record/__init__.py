"""The record of a campaign: its events, the state that they add up to, and the file that holds them."""
