"""The studio: a server that runs the engine for a page, with a room for each of its views."""
