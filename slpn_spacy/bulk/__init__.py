"""Annotating large collections, on one machine or on Ray."""
