"""Annotating and redacting large collections, on one machine or on Ray."""
