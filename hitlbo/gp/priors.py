"""Every prior of the model. Values are standardised and features span about [0, 1].

A pair is the (mean, standard deviation) of a normal prior, on the natural logarithm where the name says so.
"""

from math import log

# Screens of categories are ruled by large main effects, while numbers tend to have local peaks. Each of these three
# gives the prior's centre when all parameters are numbers and when all are categories; mixed problems lie between.
LOG_NUMBER_WEIGHT = (log(13), log(3))
LOG_TREND = (log(0.12), log(2))
LOG_AMPLITUDE = (0.0, 0.6)

# The kernel is exp(-sum_d weight_d (x_d - x'_d)^2). Weights are divided by the number of parameters, which keeps two
# typical runs equally correlated in any dimension.
LOG_LEVEL_WEIGHT = log(0.45)
# The log weights vary together, by parameter, and by level or descriptor within a parameter.
LOG_WEIGHT_SD_SHARED = 0.5
LOG_WEIGHT_SD_PARAMETER = 1.6
LOG_WEIGHT_SD_COLUMN = 1.3

# The trend's variance is relative to that of the rest of the kernel.
LOG_TREND_SD = 1.4
LOG_AMPLITUDE_SD = 0.35
MEAN_VARIANCE = 1.0

LOG_SHIFT = {"label": (log(0.15), 2.0), "quantity": (log(0.01), 2.0), "block": (log(0.005), 2.2)}
LOG_DRIFT = (log(0.05), 2.0)
LOG_CONTEXT_WEIGHT = (log(0.02), 1.6)

LOG_NOISE = (log(0.005), 2.0)
# Keeps the covariance positive definite when runs are repeated exactly.
NOISE_FLOOR = 1e-6

# How much of another objective's latent function an objective holds. Centred on zero, since few runs say little.
MIXING_SD = 0.5
# A cheap source is slope * primary + its own function. The slope is free in sign.
SLOPE = (0.3, 0.8)
LOG_DISCREPANCY = (log(0.25), 1.2)
