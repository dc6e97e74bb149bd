"""One spaCy config per method. They install as `slpn_spacy.configs`."""
