"""Every prior of the model. Values are standardised and features span about [0, 1].

A pair is the (mean, standard deviation) of a normal prior, on the natural logarithm where the name says so.
"""

from math import log

# The kernel sees the squared distance sum_d weight_d (x_d - x'_d)^2, so a weight is 1 / length scale^2.
# Weights shrink as parameters are added, which keeps two typical runs equally correlated in any dimension.
NUMERIC_WEIGHT = 12.0
LEVEL_WEIGHT = 0.8
# The log weights vary together, by parameter, and by level or descriptor within a parameter.
LOG_WEIGHT_SD_SHARED = 0.8
LOG_WEIGHT_SD_PARAMETER = 1.5
LOG_WEIGHT_SD_COLUMN = 1.0

# Variance of the additive trend (main effects and curvature), relative to that of the Matérn term.
LOG_TREND = (log(0.3), 1.5)
LOG_AMPLITUDE = (0.0, 0.5)
MEAN_VARIANCE = 1.0

LOG_NOISE = (log(0.01), 2.0)
# Keeps the covariance positive definite when runs are repeated exactly.
NOISE_FLOOR = 1e-6

# How much of another objective's latent function an objective holds. Centred on zero, since few runs say little.
MIXING_SD = 0.3
# A cheap source is slope * primary + its own function. The slope is free in sign.
SLOPE = (0.3, 0.8)
LOG_DISCREPANCY = (log(0.4), 1.0)
