"""The run folder, and finding a driver wherever a user names one."""
