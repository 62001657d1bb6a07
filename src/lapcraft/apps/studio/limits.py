"""How much the studio takes on."""

PAGES = 16
"""Connected at once."""
MESSAGE_BYTES = 4 * 2**20
WAITING_COMMANDS = 512
"""In one room."""
JOBS = 8
"""In one room."""
WAITING_REPLIES = 2048
"""For one page. Older ones are dropped."""
UPLOAD_BYTES = 64 * 2**20
UPLOAD_S = 60
UPLOADS = 4
"""Arriving at once."""
ARCHIVE_BYTES = 256 * 2**20
"""Of a folder that is downloaded, before it is zipped."""
SCANNED_ENTRIES = 5000
SCANNED_DEPTH = 3
