"""How much the studio takes on."""

PAGES = 16
"""The pages that may be connected at once."""
MESSAGE_BYTES = 4 * 2**20
WAITING_COMMANDS, JOBS = 512, 8
"""Each of these is for one room."""
WAITING_REPLIES = 2048
"""This is for one page. Older replies are dropped."""
UPLOAD_BYTES = 64 * 2**20
UPLOAD_S = 60
UPLOADS = 4
"""The uploads that may be arriving at once."""
ARCHIVE_BYTES = 256 * 2**20
"""The size of a run's folder, before it is zipped or after it is unzipped."""
SCANNED_ENTRIES = 5000
SCANNED_DEPTH = 3
