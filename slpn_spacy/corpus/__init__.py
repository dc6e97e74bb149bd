"""Annotation files in, plain records out. Only DocBin files need spaCy."""
