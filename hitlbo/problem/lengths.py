"""How many runs a campaign may need, as benchmarks/decisions measured on simulated labs. The manual has this table."""

BATCHES = (1, 4, 8, 24)
# By the most parameters, and then for each batch: the runs that half of the campaigns needed, and four in five.
RUNS_NEEDED = {
    3: ((9, 15), (12, 20), (16, 24), (24, 48)),
    5: ((14, 19), (20, 28), (24, 40), (48, 72)),
    7: ((24, 50), (28, 48), (40, 56), (72, 96)),
    12: ((46, 144), (48, 124), (64, 152), (96, 168)),
}


def length_in_words(parameters: int) -> str:
    """For one objective, in batches of four."""
    most = min((most for most in RUNS_NEEDED if most >= parameters), default=max(RUNS_NEEDED))
    usual, ample = RUNS_NEEDED[most][BATCHES.index(4)]
    plan = f"Plan on {usual} to {ample} runs for up to {most} parameters and one objective, in batches of four."
    return f"{plan} With more parameters, a screen first will save runs." if parameters > most else plan
