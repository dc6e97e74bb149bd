"""Docs as words, sentences and word pieces."""
