"""Every number that was chosen by experiment or by judgement, under a heading that says which.

"Clean", "spoilt" and the like are groups in benchmarks/problems.py. Tuning uses seeds below 100, and the published
figures use the others. Values are standardised, and features span about [0, 1]. A pair is the (mean, standard
deviation) of a normal prior, on the natural logarithm where the name says so.
"""

from math import log

# --- The kernel. Tuned on the area of the tables and the functions. ---

# Each of these three gives the prior's centre when all parameters are numbers, and when all are categories.
LOG_NUMBER_WEIGHT = (log(13), log(3))
LOG_TREND = (log(0.12), log(2))
LOG_AMPLITUDE = (0.0, 0.6)
# Weights are divided by the number of parameters, which keeps two typical runs equally correlated in any dimension.
LOG_LEVEL_WEIGHT = log(0.45)
# The log weights vary together, by parameter, and by level or descriptor within a parameter.
LOG_WEIGHT_SD_SHARED = 0.5
LOG_WEIGHT_SD_PARAMETER = 1.6
LOG_WEIGHT_SD_COLUMN = 1.3
LOG_TREND_SD = 1.4
LOG_AMPLITUDE_SD = 0.35
MEAN_VARIANCE = 1.0
LOG_NOISE = (log(0.005), 2.0)
# How much of another objective's latent function an objective holds.
MIXING_SD = 0.5

# --- Levels that resemble each other. Structures were tuned on benchmarks/chemistry.py; the rest is judgement. ---

# Principal components kept of given descriptors, and of the ranks of RDKit's.
DESCRIPTOR_COORDINATES = 8
STRUCTURE_COORDINATES = 6
# Prior weights, where given descriptors have 1. Levels keep an identity, since no list of properties explains all.
STRUCTURE_SHARE = 3.0
IDENTITY_SHARE = 0.3

# --- Contexts. Judgement, checked on the problems spoilt by days. ---

LOG_SHIFT = {"label": (log(0.15), 2.0), "quantity": (log(0.01), 2.0), "block": (log(0.005), 2.2)}
LOG_DRIFT = (log(0.05), 2.0)
LOG_CONTEXT_WEIGHT = (log(0.02), 1.6)

# --- Suspect readings. Tuned on the problems spoilt by duds, against the harm on the clean ones. ---

# The share of duds is Beta(a, b).
DUD_RATE = (0.5, 12.0)
# Of duds, the share that read next to the worst value. The rest read anything.
TOTAL_DUDS = 0.6
# Degrees of freedom of the Student t by which a true reading may miss its prediction.
MISS_FREEDOM = 5
# A reading is put on trial from this many deviations, if it also misses by this share of the range.
TRIAL_DEVIATIONS = 2.0
LEAST_MISS = 0.15
# A reading next to the worst is put on trial from this miss alone.
DUD_MISS = 0.3
# Judgement: the chance of a misplaced decimal point, and of a value that has nothing to do with its run.
SLIP_RATE = 0.01
STRAY_RATE = 0.001

# --- The log scale. Tuned on the skewed problems, against the harm on the clean ones. ---

# It is considered from this ratio of the largest result to the smallest, and needs this much more log evidence.
LOG_SPAN = 10.0
# With zeros among the results, the others must span this much.
LOG_SPAN_WITH_ZEROS = 1000.0
LOG_EVIDENCE = {"min": 2.0, "max": 4.0}
LOG_EVIDENCE_PER_READING = 0.1

# --- Honest ranges. Tuned on benchmarks/calibration.py. ---

# The fit takes its hyperparameters as certain, so deviations are widened by 1 + a / (results + b).
WIDENING = (6.0, 4.0)
# The weight of the misfit, with only numbers and with only categories. The second was set on the nickel plates.
MISFIT = (0.5, 2.2)
# Each draw of the truth has its own factor on the deviations: the widest, for numbers and for categories, times u^skew.
WIDEST_DRAW, DRAW_SKEW = (2.8, 1.5), 2.0
# One draw in this many may pass an end, such as zero, that was not declared.
UNBOUNDED_ONE_IN = 5

# --- The score. Tuned on the area of the tables and the functions. ---

# The factor on the calibrated deviation, with only numbers and with only categories.
BOLDNESS = (0.87, 1.2)
# In deviations. An early front is narrow, and a reference close under it would keep the search there.
LEAST_REFERENCE_MARGIN = 0.5
OPENING_RUNS = 3

# --- Staying inside. Judgement, checked on simulated campaigns whose best lies at an edge. ---

# Powers of the chance that a run is within the limits, and that it can be run at all.
LIMIT_CAUTION = 3
FEASIBILITY_CAUTION = 6
# As shares of each range, the least distance from a result, from a pending run, and from a pending run for a target.
SPACING = (0.005, 0.02, 0.05)

# --- Cheap sources. Tuned on the problems with cheap sources. ---

# A cheap source is slope * primary + its own function. The slope is free in sign.
SLOPE = (0.3, 0.8)
LOG_DISCREPANCY = (log(0.25), 1.2)
# Readings at different conditions are compared only through the model, so they count as this much of a pair.
UNPAIRED_WEIGHT = 0.5
# The fewest and the most cheap runs with which to scout, for the cost of one primary run.
SCOUTS = (4, 8)
# Standard errors by which a correlation must clear, or miss, the one at which its source pays.
SOURCE_PROOF = 1.0
# While in doubt, a source may cost this share of what the primary has.
TESTING_SHARE = 0.05
# Three pairs can agree by luck, so each pair from the third buys only this many primary costs of cheap runs in a row.
CREDIT_PER_PAIR = 0.6
# A run is ruled out when it would be no gain even this many deviations better than predicted.
HOPE = 1.5
# A probe is worth making when it removes this share of the primary's variance.
TELLING_SHARE = 0.4
# Judgement: however cheap a source is, a person's time is not free.
LONGEST_CHEAP_STREAK = 8
# Judgement: a source that does not look as if it pays is not tested beyond this many pairs.
MOST_PAIRS = 8

# --- Earlier campaigns. Tuned on the families of substrates. ---

# The sum of their weights, and the deviation of each from an equal part of it.
EARLIER_WEIGHT = (0.6, 0.7)
EARLIER_WEIGHT_SD = 0.4

# --- Verdicts. Judgement, checked by playing on in benchmarks/calibration.py. ---

# A clear gain is this share of the range. Its chance is below the first figure to stop, and above the second to go on.
CLEAR_GAIN = 0.05
GAIN_CHANCES = (0.15, 0.3)
