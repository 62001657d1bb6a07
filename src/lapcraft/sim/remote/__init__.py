"""Asking a web service for controls, without ever waiting for it."""
