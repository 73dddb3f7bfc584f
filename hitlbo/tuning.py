"""Every number that shapes an answer or a suggestion, under a heading that says how it was chosen.

"The audit" is benchmarks/audit, and "the area" that of benchmarks/regret. Tuning uses seeds below 100 and labs below
3,000, and the published figures use the others. Values are standardised, and features span about [0, 1]. A pair is the
(mean, standard deviation) of a normal prior, on the natural logarithm where the name says so.
"""

from math import log

# --- The kernel. Tuned on the audit, and on the area of the tables and the functions. ---

# Each of these three gives the prior's centre when all parameters are numbers, and when all are categories.
LOG_NUMBER_WEIGHT = (log(14), log(3))
LOG_TREND = (log(0.15), log(3))
LOG_AMPLITUDE = (0.0, 0.4)
# Weights are divided by the number of parameters, which keeps two typical runs equally correlated in any dimension.
LOG_LEVEL_WEIGHT = log(0.6)
# Deviations of the logarithms: of a setting's relevance; of all weights together, and of each level's or descriptor's;
# of all the trend's variances together, and of each setting's.
LOG_RELEVANCE_SD = 0.5
LOG_WEIGHT_SD, LOG_WEIGHT_SD_COLUMN = 1.0, 1.3
LOG_TREND_SD = (2.2, 0.6)
LOG_AMPLITUDE_SD = 0.6
MEAN_VARIANCE = 1.0
# A setting is idle when its standard normal entry plus its activity, a + b log(settings), is well below zero.
ACTIVITY, ACTIVITY_SD, SPIKE_STEEPNESS = (1.1, -0.45), 0.5, 2.5
# How much of the correlation between objectives a member may take up, and the log odds that it takes none.
CORRELATION_SHARES, LOG_ODDS_INDEPENDENT = (0.0, 0.5, 0.95), 1.0
# What can be run at all mostly ends at a plane.
LOG_EDGE_TREND, EDGE_CURVATURE, EDGE_MEAN_VARIANCE = (log(30), log(30)), 0.2, 10.0

# --- The noise and the scale. Tuned on the audit. ---

# The log odds of the noise's share of the variance, the entry from which it nears all, and that all.
LOG_NOISE, ONLY_NOISE, LARGEST_NOISE = (log(0.02), 1.6), 0.58, 1.1
# The log odds of the part of the noise that is the same in lab units, and not on the bent scale.
ADDITIVE_NOISE = (0.5, 2.5)
# Noise beyond this share of the value is unlikely, by a tail of this weight.
POOR_ASSAY, RELATIVE_NOISE_WEIGHT = 0.4, 7.0
# The deviation of a bend's cube root, the odds of a plain logarithm, and the log evidence that each reading must bring.
BEND_SD, LOGARITHM_ODDS, BEND_PRICE = 1.0, 0.25, 0.03

# --- The sampler. Checked on the audit against four times the members, and three times the steps. ---

# The members, up to this many readings of an output. Beyond, they grow fewer, so that a fit takes about as long.
MEMBERS, FULL_ENSEMBLE_UP_TO, FEWEST_MEMBERS, EDGE_MEMBERS = 24, 20, 4, 8
LANGEVIN_STEPS, LANGEVIN_STEP, MOMENTUM_KEPT, GIBBS_EVERY = 32, 0.65, 0.75, 4
# The share of the steps over which the likelihood's power grows, and the exponent by which it does.
ANNEALING, ANNEALING_POWER = 0.6, 1.5
# Steps over which the curvature is averaged, and the most that is believed of it on the way down from the prior.
CURVATURE_MEMORY, CURVATURE_CEILING = 4, 16.0
# A member this far under the better ones, in log likelihood, is trapped.
STRAGGLING = 8
# The members that score runs hold about this many measurements between them, and are at least this many.
SEARCH_MEASUREMENTS, FEWEST_SEARCH_MEMBERS = 180, 3
DRAWS = 192
# The one calibration factor, on each member's deviation in ranges and draws, since few truths are as smooth as the
# kernel. Without it the audit's ranges hold too seldom, and at 1.1 the regret's band is too often uselessly wide.
WIDENING = 1.05

# --- Levels that resemble each other. Structures were tuned on benchmarks/chemistry.py; the rest is judgement. ---

# Principal components kept of given descriptors, and of the ranks of RDKit's.
DESCRIPTOR_COORDINATES = 8
STRUCTURE_COORDINATES = 6
# Prior weights, where given descriptors have 1. Levels keep an identity, since no list of properties explains all.
STRUCTURE_SHARE = 3.0
IDENTITY_SHARE = 0.3

# --- Contexts. Judgement, checked on the problems spoilt by days. ---

# The variance of a shift or drift, and the weight by which a context changes how the settings act.
LOG_SHIFT = {"label": log(0.15), "quantity": log(0.05), "block": log(0.005)}
LOG_CONTEXT_WEIGHT = {"label": log(0.01), "quantity": log(0.02), "block": log(1e-6)}
LOG_CONTEXT_SD = 2.0

# --- Suspect readings. Tuned on the audit and on the problems spoilt by duds, against the harm on the real tables. ---

FEWEST_TO_DOUBT = 7
# The share of duds is Beta(a, b). Of them, this share read within this share of the range from the worst value.
DUD_RATE, TOTAL_DUDS, NEAR_WORST = (0.3, 25.0), 0.8, 0.05
# The chance of a dud falls as this power of its likeness to the nearest other run.
SUPPORT_POWER = 6
# A true reading misses its prediction by a Student t, whose scale is at least this many deviations of the readings.
MISS_FREEDOM, LEAST_MISS = 5, 0.15
# The share of true readings that are far better than anything predicted.
HIT_SHARE = 0.1
# Judgement: the chances of typing 10, 0.1, 100, 0.01 and 1,000 times the value, and of a replicate that strays.
SLIP_RATES, STRAY_RATE = (0.003, 0.003, 0.0003, 0.0003, 0.0003), 0.02
# Replicates within this share of the range, or of their size, bear each other out.
AGREEING = 0.15
# A reading is listed as a suspect from this chance that it is an accident.
SUSPECT = 0.8

# --- Values that are questioned as they are told. Judgement, checked by the audit. ---

# The chances that the decimal point belongs so many places to the right, and of any other wild error.
TYPING_SLIPS, WILD_TYPING = {-1: 0.01, 1: 0.01, -2: 0.002, 2: 0.001, -3: 0.002, 3: 0.001}, 0.0003
# The chances that a true value is of another order of size, or beats all within a known range.
OTHER_SIZE, DISCOVERY = 0.03, 0.2
# The chance that a run fails: the least, and the share of the chance that it is the worst so far.
FAILURE = (0.015, 0.3)
# How far readings are taken to differ, as a share of their size, before any is seen.
VAGUE_SPREAD = 0.35
# The odds of a slip from which a value is questioned.
QUESTIONED_FROM = 1.5

# --- The score. Tuned on the area of the tables and the functions. ---

# The factor on the deviation, with only numbers and with only categories.
BOLDNESS = (1.0, 1.0)
# In deviations. An early front is narrow, and a reference close under it would keep the search there.
LEAST_REFERENCE_MARGIN = 0.5
OPENING_RUNS = 3
# The runs of a batch that the score chooses. Draws choose the rest.
SCORED_RUNS = 4

# --- Staying inside. Judgement, checked on simulated campaigns whose best lies at an edge. ---

# Powers of the chance that a run is within a limit, that it passes a grade, and that it can be run at all.
LIMIT_CAUTION, GRADE_CAUTION = 3, 1.5
FEASIBILITY_CAUTION = 6
# A draw counts a run as possible from a chance in this range.
FEASIBLE_FROM = (0.7, 0.9)
# `why` calls a run little known from this deviation, and says that it should do well if it beats this share of all.
LITTLE_KNOWN, DOES_WELL = 0.7, 0.75
# As shares of each range, the least distance from a result, from a pending run, and from a pending run for a target.
SPACING = (0.005, 0.02, 0.05)

# --- Cheap sources. Tuned on the problems with cheap sources. ---

# A cheap source is slope * primary + its own function. The slope is zero while its standard normal entry lies between
# these, and beyond them grows at this rate.
USELESS_BETWEEN, SLOPE_SD = (-1.3, -0.3), 1.0
LOG_DISCREPANCY = (log(0.35), 1.0)
# At this chance that the source pays, a reading's gain counts as it stands.
NEUTRAL_CHANCE = 0.65
# In primary runs, the most that is spent on repeating them with a source: at even odds that it pays.
COMPARING = 0.9
# The gate opens for a run that the joint model values at under this share of its own choice, times that chance.
RULED_OUT = 0.8
# Judgement: a person's time is not free, so each cheap run in a row adds this share of a primary run to the cost.
IMPATIENCE = 0.01
# The runs among which a cheap reading might choose, how far apart they are, and the readings imagined for each.
RIVALS, RIVALS_APART, FANTASIES = 20, 0.1, 12

# --- Earlier campaigns and beliefs. Tuned on the families of substrates, and on the problems with a belief. ---

# The sum of their weights, and the deviation of each from an equal part of it.
EARLIER_WEIGHT = (0.6, 0.7)
EARLIER_WEIGHT_SD = 0.4
# After this many results, the sum expected beforehand has halved.
EARLIER_HALF_LIFE = 6
# As a share of the range, how far from where it was expected the best may well lie.
BELIEF_BLUR = 0.12
# Judgement: what a deviation of a belief's score counts for in the opening, where using a level again costs 1.
OPENING_LEAN = 1.0

# --- Grades and priorities. Judgement, checked by the audit. ---

# The cuts between levels start as if this many runs had fallen evenly among them.
GRADE_PRIOR_RUNS = 6
# What is added to the log odds of the noise's share, since an eye repeats less well than an instrument.
LOG_GRADE_NOISE = 1.5
# In place of LOG_TREND. What passes mostly ends at a simple edge, and grades say too little to show that.
LOG_GRADE_TREND = (log(1.5), log(3))
# A best recipe with a lower chance than this of reaching a grade is to be confirmed, until it has had so many runs.
RELIABLE, CONFIRMING_RUNS = 0.8, 3
# As a share of the way from useless to good, how far the corners of a desirability are rounded for the search.
DESIRABILITY_SOFTNESS = 0.03

# --- Verdicts. Tuned on the audit. ---

# Values of two recipes are tied within this share of the spread.
TIE = 0.01
# As shares of the spread: a gain that nobody would notice, a clear gain or effect, and the most that is still little.
NEGLIGIBLE, CLEAR, LITTLE = 0.005, 0.05, 0.1
# The share of the draws from which a statement is sure.
SURE, SURE_LITTLE = 0.93, 0.85
# The chance of a clear gain from another batch: under the first to stop, and over the second to go on.
GAIN_CHANCES = (0.15, 0.3)
# To stop, the chance that more than little is left anywhere must be under this.
MUCH_LEFT = 0.4
# From this correlation, an earlier campaign or a belief ranks the recipes much as the results do.
CLOSE_AGREEMENT = 0.6
# Recipes that differ by less than this share of the noise differ only by noise. From this chance, they look so.
SIGNAL_TO_NOISE, LOOKS_LIKE_NOISE = 0.7, 0.6
