"""The programs that users run: the command line, the studio and the prediction service."""
