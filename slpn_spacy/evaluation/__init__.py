"""Entity records in, metrics out. Nothing here knows a model."""
