"""Annotation files and Docs in, plain records out. Only Docs and DocBin files need spaCy."""
