"""The service's limits, which the manual states too."""

BODY_BYTES = 4 * 2**20
REQUEST_WAIT_S = 10
"""The wait for a request's head, and again for its body."""
IDLE_S = 75
"""The wait for the next request after an answer, or for a client to read any of an answer."""
CONNECTIONS = 4096
BATCH_ROWS = 1000
NESTING = 16
UNFINISHED_REQUESTS = 256
CARS = 4096
CAR_ID_LENGTH = 100
CAR_KEPT_S = 60
"""A car's memory is kept at least this long after its last request."""
