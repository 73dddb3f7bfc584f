"""The largest input accepted. Each is well above what labs bring, and anything larger is refused at once."""

MAX_RESULTS = 10_000
MAX_PARAMETERS = 100
MAX_LEVELS = 2_000
MAX_OBJECTIVES = 5
MAX_LIMITS = 10
MAX_SOURCES = 20
MAX_CANDIDATES = 200_000
MAX_BATCH = 1_536
MAX_SHEET_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_CONSTRAINTS = 1_000
