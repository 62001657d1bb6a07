"""Racing the drivers that a user names: loading them, their rules, and the results."""
